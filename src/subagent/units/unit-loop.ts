import { type ClosedUnit, dataText, readData, WHOLE_TASK } from '../../board/data-file.js';
import { type Source, sizeOfWork } from '../../board/subtask.js';
import { nextStep } from '../../board/write-board.js';
import { usesModel } from '../../engine/needs.js';
import { EvidenceCheck } from '../../results/evidence-check.js';
import { columnProblems } from '../../results/fields.js';
import type { Document } from '../../sources/document.js';
import { hasText } from '../../sources/document-writer.js';
import { promptName } from '../../sources/names.js';
import { hasLines, isUrl } from '../../sources/source.js';
import { digestOf } from '../../system/digest.js';
import { Fault, Suspension } from '../../system/errors.js';
import { dependencyText } from '../agents/briefing.js';
import { type HopOutcome, planFolderOf } from '../assignment.js';
import { RecordAsks } from '../records/record-asks.js';
import { RowLoop } from '../records/row-loop.js';
import { EarlierResults, isWhole, resultsByBasis, runsToReuse } from './earlier-results.js';
import { HopEnding } from './hop-ending.js';
import { movedParts, partEnd, partEnds, partTokens } from './parts.js';
import { PieceTries } from './piece-tries.js';
import { digestOfData, hasEffects, type RecipeFor, recipesOf } from './recipe.js';
import { type Snapshot, SourceReader } from './source-reader.js';
import type { WholeUnit } from './unit-files.js';
import type { Stretch } from './unit-ledger.js';
import { closeUnit, commit, type HopKit, type Piece } from './unit-runner.js';

type TextUnit = WholeUnit &
  Document & { position: number; evidence?: EvidenceCheck; ends?: { tokens: number; at: number[] } };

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
  private known: { restarts: number; results: Map<string, string> } | undefined;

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
  }

  async run(): Promise<HopOutcome> {
    const { assignment, checkpointer, history } = this.kit;
    await (assignment.task.sources.length > 0 ? this.eachSource() : this.once()).catch(this.ending.onError);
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
    if (skill.kind === 'standard' || dependencies.length === 0) {
      if (!this.reuse(whole)) await this.runPiece({ whole, from: 0, to: 0 });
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

  /** The budget may run out while a source's pictures are read, outside any run of the skill. */
  private onError(error: unknown, position: number): void {
    if (error instanceof Suspension)
      this.ending.stop({ position, claim: { tag: 'partial', cause: 'budget', next: error.message } });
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

    const { document, kept } = await this.documentOf(source, position);
    if (document instanceof Fault) return this.tries.onUnreadable({ key, position }, document);
    const [clash] = document.columns ? columnProblems(assignment.task, document.columns) : [];
    if (clash) return this.tries.onUnreadable({ key, position }, new Fault('permanent', `${key}: ${clash}`));
    history.recordRead(key);
    history.recordNotices(key, document.notices);
    if (document.gaps && !hasText(document)) return this.tries.onUnread({ key, position }, document.gaps);
    const recipe = this.recipeFor({ ...source, text: document.text });
    const evidence = new EvidenceCheck(document);
    const named = { name: promptName(key, planFolderOf(assignment)), hasLines: hasLines(source) };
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

  /**
   * A source that has begun goes on from its snapshot, unless its file has been edited or more of it can now be read.
   * Then it starts over, and `kept` are the parts that still hold.
   */
  private async documentOf(
    source: Source,
    position: number,
  ): Promise<{ document: Snapshot | Fault; kept?: ClosedUnit[] }> {
    const { ledger, history } = this.kit;
    const key = source.location;
    const parts = ledger.partsOf(key);
    const snapshot = parts.length > 0 && this.reader.snapshotOf(key);
    if (!snapshot) return { document: await this.reader.read(source) };
    const isEdited = this.reader.isEditedSince(key, snapshot);
    const mayDiffer = isEdited || (isUrl(key) ? snapshot.gaps : history.wasGap(key));
    const now = mayDiffer ? await this.reader.read(source) : snapshot;
    if (now instanceof Fault && !isEdited) return { document: snapshot };
    if (!(now instanceof Fault) && now.text === snapshot.text && !isEdited) return { document: now };
    ledger.startOver({ key, source: key, position });
    history.recordRecovered(key);
    this.reader.dropSnapshot(key);
    // Records are reused by their own text. After an edit, a part's evidence may name the wrong page.
    return {
      document: now,
      kept:
        this.asks || this.isByRow || isEdited || now instanceof Fault ? [] : movedParts(parts, snapshot.text, now.text),
    };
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
    else await this.tries.each(ledger.holesIn(unit).values(), (hole) => this.cover(unit, hole, onCut));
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
      tokens: this.partSize(),
      onProgress,
    }).run();
  }

  /** Runs a stretch of the text in parts. One that the server finds too long is cut smaller. */
  private cover(unit: TextUnit, stretch: Stretch, onCut: () => void): Promise<void> {
    const { ledger, history, settings, queue } = this.kit;
    const roomAt = (from: number) =>
      history.splitAt(unit.recipe, from) ?? { tokens: this.partSize(), to: unit.text.length };
    let at: number | undefined = stretch.from;
    const next = (): IteratorResult<Stretch> => {
      if (at === undefined) return { done: true, value: undefined };
      const room = roomAt(at);
      const part = { from: at, to: Math.min(stretch.to, room.to, partEnd(unit, at, room.tokens)) };
      at = part.to < stretch.to ? part.to : undefined;
      return { value: part };
    };
    return this.tries.each({ next }, async ({ from, to }) => {
      if (to - from < unit.text.length) onCut();
      const tokens = Math.floor(Math.min(roomAt(from).tokens, to - from) / 2);
      const evidenceFor = (result: string, alsoRead: string[]) =>
        unit.evidence?.evidenceFor(result, { from, to }, alsoRead) ?? {};
      const part = to - from < unit.text.length ? this.partAt(unit, from) : undefined;
      if ((await this.runPiece({ whole: unit, from, to, part, evidenceFor }, tokens)) !== 'too_long') return;
      // Once units overlap, a size for all of them would make the cuts depend on which finished first.
      if (queue.width > 1 && ledger.runs > 0) {
        history.recordSplit({ recipe: unit.recipe, from, to, tokens });
        return this.cover(unit, { from, to }, onCut);
      }
      history.recordPartSize({ tokens, window: settings.model.context_tokens });
      at = from;
    });
  }

  private async runPiece(piece: Piece, smaller?: number): ReturnType<PieceTries['run']> {
    const ask = this.asks?.ofText(piece);
    if (!ask) {
      const { whole, from, to } = piece;
      const basis =
        whole.fileDigest && digestOf(JSON.stringify([this.recipeFor.basis, whole.name, whole.text?.slice(from, to)]));
      const text = basis && this.kit.ledger.restartsOf(whole.key) > 0 ? this.beforeEdits().get(basis) : undefined;
      if (text === undefined) return this.tries.run({ ...piece, basis }, smaller);
      const evidenceFor = (result: string) => piece.evidenceFor?.(result, []) ?? {};
      return void commit(this.kit, { whole, evidenceFor }, { from, to, text }, { basis, reused: true });
    }
    // Records have their own check of quotations.
    if ('form' in ask) return this.tries.run({ ...piece, ask, evidenceFor: undefined }, smaller);
    return void commit(this.kit, { whole: piece.whole }, ask, { reused: true });
  }

  private beforeEdits(): Map<string, string> {
    const { assignment, ledger } = this.kit;
    if (this.known?.restarts !== ledger.restartsInAll)
      this.known = {
        restarts: ledger.restartsInAll,
        results: resultsByBasis(assignment.subtask.files.data, ledger.attempt),
      };
    return this.known.results;
  }

  /** A part that was cut smaller keeps the number of the one that it came from. */
  private partAt(unit: TextUnit, from: number): Piece['part'] {
    const tokens = this.partSize();
    if (unit.ends?.tokens !== tokens) unit.ends = { tokens, at: partEnds(unit, tokens) };
    const { at } = unit.ends;
    return { number: at.findIndex((end) => end > from) + 1, count: at.length };
  }

  private partSize(): number {
    const { history, settings } = this.kit;
    if (!this.usesModel) return Number.POSITIVE_INFINITY;
    const window = settings.model.context_tokens;
    return history.partSize?.window === window ? history.partSize.tokens : partTokens(window);
  }
}
