import { type ClosedUnit, dataText, readData, WHOLE_TASK } from '../../board/data-file.js';
import { asPlanned, type Source, sizeOfWork } from '../../board/subtask.js';
import { nextStep } from '../../board/write-board.js';
import { usesModel } from '../../engine/needs.js';
import { EvidenceCheck } from '../../results/evidence-check.js';
import { columnProblems } from '../../results/fields.js';
import { hasText } from '../../sources/document-writer.js';
import { promptName } from '../../sources/names.js';
import { hasLines } from '../../sources/source.js';
import { Fault, Suspension } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { dependencyText } from '../agents/briefing.js';
import { type HopOutcome, planFolderOf } from '../assignment.js';
import { RecordAsks } from '../records/record-asks.js';
import { RowLoop } from '../records/row-loop.js';
import { EarlierResults, isWhole, runsToReuse } from './earlier-results.js';
import { claimOfSuspension, HopEnding } from './hop-ending.js';
import { PartLoop, type TextUnit } from './part-loop.js';
import { PieceTries } from './piece-tries.js';
import { digestOfData, hasEffects, type RecipeFor, recipesOf } from './recipe.js';
import { SourceReader } from './source-reader.js';
import type { WholeUnit } from './unit-files.js';
import { closeUnit, type HopKit } from './unit-runner.js';

/** Takes a subtask's unfinished units through its skill, side by side where it may, and says how the hop ends. */
export class UnitLoop {
  private readonly ending = new HopEnding();
  private readonly tries: PieceTries;
  private readonly reader: SourceReader;
  private readonly recipeFor: RecipeFor;
  private readonly earlier: EarlierResults;
  private readonly usesModel: boolean;
  private readonly asks: RecordAsks | undefined;
  private readonly isByRow: boolean;
  private readonly reusesRows: boolean;
  private readonly parts: PartLoop;

  constructor(private readonly kit: HopKit) {
    const { subtask, task, dependencies } = kit.assignment;
    this.tries = new PieceTries(kit, this.ending);
    this.isByRow = task.each === 'row';
    this.reusesRows = this.isByRow && task.fields !== undefined;
    this.reader = new SourceReader(kit);
    const data = dependencies.map(({ dataFile }) => digestOfData(readData(dataFile)));
    this.recipeFor = recipesOf({ ...task, cwd: planFolderOf(kit.assignment) }, { ...kit, dependencies: data });
    const plan = { ...subtask.plan, reuse_from: runsToReuse(kit.assignment) };
    this.earlier = new EarlierResults({ ...kit, workspace: subtask.workspace, plan });
    this.usesModel = usesModel(kit.skill, kit.catalog);
    this.asks = task.fields && new RecordAsks(kit, task.fields, this.recipeFor.basis);
    this.parts = new PartLoop(kit, {
      tries: this.tries,
      asks: this.asks,
      basis: this.recipeFor.basis,
      usesModel: this.usesModel,
    });
  }

  async run(): Promise<HopOutcome> {
    const { assignment, checkpointer, history } = this.kit;
    const { verify, sources } = assignment.task;
    await (verify ? this.eachClaim() : sources.length > 0 ? this.eachSource() : this.once()).catch(this.ending.onError);
    await checkpointer.close().catch(this.ending.onError);
    const stop = this.ending.choose();
    const { data } = assignment.subtask.files;
    if (stop?.failure || stop?.claim.cause === 'sources') await checkpointer.write();
    if (stop?.run) history.recordWaiting(stop.run, assignment.task.sources[stop.position - 1]?.location);
    if (stop?.failure) return { failure: stop.failure };
    if (stop) return { claim: { ...checkpointer.current, files: [data], ...stop.claim } };

    const said = [...history.done.values()];
    const total = Math.max(1, checkpointer.current.total);
    const files = [...new Set([data, ...said.flatMap(({ files_written }) => files_written ?? [])])];
    const proof = said.findLast((words) => words.proof)?.proof;
    return { claim: { tag: 'done', completed: total, total, next: '', files, proof } };
  }

  /** A MetaSkill with no sources of its own works on its dependencies' data. */
  private async once(): Promise<void> {
    const { assignment, skill, ledger } = this.kit;
    const { dependencies } = assignment;
    if (ledger.isFinished(WHOLE_TASK)) return;
    const whole = { key: WHOLE_TASK, recipe: this.recipeFor(), target: assignment.task.target };
    // A family may have no members, and then its data is empty.
    if (skill.kind === 'standard' || assignment.task.depends_on.length === 0) {
      if (!this.reuse(whole)) await this.parts.runPiece({ whole, from: 0, to: 0 });
      return;
    }
    // A pattern or a file that is being written would take the names for data.
    const read = this.usesModel && !assignment.task.write_to ? dependencyText : dataText;
    const text = dependencies
      .map(({ dataFile }) => read(dataFile, Number.POSITIVE_INFINITY, planFolderOf(assignment)))
      .join('\n');
    const source = dependencies.map(({ name }) => name).join(', ');
    await this.inParts({ ...whole, source, text, places: [], position: 1 });
  }

  private async eachClaim(): Promise<void> {
    const { ClaimLoop } = await import('../verify/claim-loop.js');
    const { tries, ending, reader, recipeFor } = this;
    const onError = this.onError.bind(this);
    await new ClaimLoop(this.kit, { tries, ending, reader, basis: recipeFor.basis, onError }).run();
  }

  private async eachSource(): Promise<void> {
    const { assignment, ledger, checkpointer, history, queue } = this.kit;
    const sources = assignment.task.sources
      .map((source, index) => ({ source, position: index + 1 }))
      .filter(({ source }) => !history.isSkipped(source.location));
    for (const source of assignment.task.sources)
      if (source.target && history.isSkipped(source.location)) this.writeWhatWasRead(source);
    const open = sources.filter(({ source }) => !ledger.isFinished(source.location));
    const completed = this.isByRow ? ledger.rows : sources.length - open.length;
    const begun = open.reduce((sum, { source }) => sum + ledger.rowsOf(source.location), 0);
    checkpointer.change({
      completed,
      total: completed - begun + sizeOfWork(open.map(({ source }) => source)),
      next: '',
    });
    for (const { source, position } of this.tries.inTurn(open)) {
      if (this.ending.isStopping) break;
      await queue.startSource(() => this.oneSource(source, position).catch((error) => this.onError(error, position)));
    }
    await queue.onIdle();
  }

  /** A person has accepted what a source's text lacks, so its file is written from the rest. */
  private writeWhatWasRead(source: Source): void {
    const { ledger, files } = this.kit;
    const { location: key, target } = source;
    const { text } = this.reader.snapshotOf(key) ?? {};
    if (text === undefined || ledger.holesIn({ key, text }).length > 0) return;
    files.write({ key, source: key, text, target, recipe: this.recipeFor({ ...source, text }) }, ledger.partsOf(key));
  }

  /** The budget may run out, or the server stay away, while a source's pictures are read, outside any run of the skill. */
  private onError(error: unknown, position: number): void {
    if (error instanceof Suspension) this.ending.stop({ position, claim: claimOfSuspension(error) });
    else this.ending.onError(error);
  }

  /** A source that cannot be had is never replaced: it is a gap, and the others go on. */
  private async oneSource(source: Source, position: number): Promise<void> {
    const { assignment, ledger, checkpointer, history, queue } = this.kit;
    const { location: key, target } = source;
    if (this.ending.isStopping) return;
    history.catchUp();
    if (history.isSkipped(key))
      return checkpointer.change({ total: checkpointer.current.total - sizeOfWork([source]) });
    checkpointer.change({ next: nextStep(assignment.subtask, key) });
    if (!this.tries.mayStart(position)) return;
    if (queue.width > 1) checkpointer.writeSoon();
    else await checkpointer.write();

    const { document, kept } = await this.reader.open(source, position);
    if (document instanceof Fault) return this.tries.onUnreadable({ key, position }, document);
    const [clash] = document.columns ? columnProblems(assignment.task, document.columns) : [];
    if (clash) return this.tries.onUnreadable({ key, position }, new Fault('permanent', t`${key}: ${clash}`));
    history.recordRead(key);
    history.recordNotices(key, document.notices);
    if (document.gaps && !hasText(document)) return this.tries.onUnread({ key, position }, document.gaps);
    const recipe = this.recipeFor({ ...source, text: document.text });
    const evidence = new EvidenceCheck(document);
    const first = asPlanned(source, planFolderOf(assignment));
    const named = { name: promptName(first.location, first.cwd), hasLines: hasLines(source) };
    if (this.isByRow)
      checkpointer.change({ total: checkpointer.current.total - sizeOfWork([source]) + document.places.length });
    const fileDigest = hasEffects(assignment.task, this.kit.skill) ? undefined : document.fileDigest;
    await this.inParts(
      { key, source: key, position, ...document, ...named, fileDigest, target, recipe, evidence },
      kept,
    );
    const isFinished = ledger.isFinished(key);
    if (!isFinished && !this.ending.isStopping) this.tries.onUnread({ key, position }, document.gaps ?? []);
    if (isFinished) history.recordRecovered(key);
    if (this.isByRow) checkpointer.change({ completed: ledger.rows });
    else if (isFinished) checkpointer.change({ completed: checkpointer.current.completed + 1 });
    if (queue.width > 1) checkpointer.writeSoon();
  }

  /** False if the unit, or some of it, has to run. */
  private reuse(unit: WholeUnit, onCut?: () => void): boolean {
    const { ledger, files } = this.kit;
    const parts = this.earlier.find(unit);
    if (!parts) return false;
    // A unit that has begun here goes on, unless what it has begun with is among these same parts.
    const keys = new Set(parts.map(({ header }) => header.key));
    if (!ledger.partsOf(unit.key).every(({ header }) => keys.has(header.key))) return false;
    if (isWhole(parts)) files.write(unit, parts);
    else onCut?.();
    ledger.adopt(parts, unit);
    return isWhole(parts);
  }

  private async inParts(unit: TextUnit, kept: ClosedUnit[] = []): Promise<void> {
    const { ledger } = this.kit;
    let hasSnapshot = unit.key === WHOLE_TASK || ledger.partsOf(unit.key).length > 0;
    const onCut = (): void => {
      if (!hasSnapshot) this.reader.keepSnapshot(unit.key, unit);
      hasSnapshot = true;
    };
    if (unit.gaps || kept.length > 0) onCut();
    ledger.adopt(
      kept.map(({ header, text }) => ({ header: { ...header, digest: unit.recipe }, text })),
      unit,
    );
    if (!this.reusesRows && this.reuse(unit, onCut)) return;
    if (this.isByRow) await this.inBatches(unit, onCut);
    else await this.tries.each(ledger.holesIn(unit).values(), (hole) => this.parts.cover(unit, hole, onCut));
    if (!unit.gaps && !ledger.isFinished(unit.key) && ledger.holesIn(unit).length === 0) closeUnit(this.kit, unit);
    if (hasSnapshot && ledger.isFinished(unit.key)) this.reader.dropSnapshot(unit.key);
  }

  private inBatches(table: TextUnit, onCut: () => void): Promise<void> {
    const { ledger, checkpointer } = this.kit;
    const onProgress = (): void => {
      checkpointer.change({ completed: ledger.rows });
      checkpointer.writeSoon();
    };
    onCut();
    return new RowLoop(this.kit, table, {
      tries: this.tries,
      asks: this.asks,
      tokens: this.parts.size(),
      onProgress,
    }).run();
  }
}
