import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { dataText, readData } from '../../board/data-file.js';
import type { Claim } from '../../board/events.js';
import { writeCheckpoint } from '../../board/report-back.js';
import type { Source } from '../../board/subtask.js';
import { nextStep } from '../../board/write-board.js';
import { usesModel } from '../../engine/needs.js';
import { EvidenceCheck } from '../../results/evidence-check.js';
import { type Document, documentSchema, redactDocument } from '../../sources/document.js';
import { readDocument } from '../../sources/source.js';
import { digestOf } from '../../system/digest.js';
import { replaceFile } from '../../system/durable.js';
import { Fault, NoEntry } from '../../system/errors.js';
import type { HopOutcome } from '../assignment.js';
import { EarlierResults } from './earlier-results.js';
import { nextPart, partTokens } from './parts.js';
import { digestOfData, type RecipeFor, recipesOf } from './recipe.js';
import { type WholeUnit, wasCutOff } from './unit-files.js';
import { WHOLE_TASK } from './unit-ledger.js';
import { type HopKit, type PieceRunner, pieceRunner } from './unit-runner.js';

const SMALLEST_PART_TOKENS = 100;
const GAPS_NAMED = 20;

/** Takes a subtask's units in order, from the first that is not finished, and says how the hop ends. */
export class UnitLoop {
  private readonly runPiece: PieceRunner;
  private readonly startedAt = performance.now();
  private readonly runsAtStart: number;
  private readonly recipeFor: RecipeFor;
  private readonly earlier: EarlierResults;

  constructor(private readonly kit: HopKit) {
    this.runPiece = pieceRunner(kit);
    this.runsAtStart = kit.ledger.runs;
    const { brief, subtask, task, dependencies, host } = kit.assignment;
    const data = dependencies.map(({ dataFile }) => digestOfData(readData(dataFile)));
    this.recipeFor = recipesOf({ ...task, cwd: host.planFolder ?? task.cwd }, { ...kit, dependencies: data });
    // An attempt after a refusal is there to do better.
    const plan = brief.progress.attempt > 1 ? { ...subtask.plan, reuse_from: undefined } : subtask.plan;
    this.earlier = new EarlierResults({ ...kit, workspace: subtask.workspace, plan });
  }

  async run(): Promise<HopOutcome> {
    const { kit } = this;
    const outcome = kit.assignment.task.sources.length > 0 ? await this.eachSource() : await this.once();
    if (outcome) return outcome;
    const said = [...kit.history.done.values()];
    const total = Math.max(1, kit.checkpoint.total);
    const files = said.flatMap(({ files_written }) => files_written ?? []);
    const proof = said.findLast((words) => words.proof)?.proof;
    return this.claim({ tag: 'done', completed: total, total, next: '', files, proof });
  }

  /** A MetaSkill with no sources of its own works on its dependencies' data. */
  private async once(): Promise<HopOutcome | undefined> {
    const { assignment, skill, ledger } = this.kit;
    const { dependencies } = assignment;
    if (ledger.isFinished(WHOLE_TASK)) return undefined;
    const whole = { key: WHOLE_TASK, recipe: this.recipeFor(), target: assignment.task.target };
    if (skill.kind === 'standard' || dependencies.length === 0)
      return this.reuse(whole) ? undefined : this.runPiece({ key: WHOLE_TASK, whole, from: 0 });
    const text = dependencies.map(({ dataFile }) => dataText(dataFile, Number.POSITIVE_INFINITY)).join('\n');
    return this.inParts({ ...whole, source: dependencies.map(({ name }) => name).join(', '), text, places: [] });
  }

  /**
   * A source that cannot be had is never replaced, and one whose reply is cut off would only be cut off again. The others
   * are finished first, and then all the gaps are named.
   */
  private async eachSource(): Promise<HopOutcome | undefined> {
    const { kit } = this;
    const { brief, subtask, task } = kit.assignment;
    const sources = task.sources.filter(({ location }) => !brief.progress.skipped.includes(location));
    const finished = sources.filter(({ location }) => kit.ledger.isFinished(location));
    const gaps: Fault[] = [];
    let cutOffs = 0;
    kit.checkpoint = { completed: finished.length, total: sources.length, next: '' };
    for (const source of sources) {
      if (kit.ledger.isFinished(source.location)) {
        cutOffs = 0;
        continue;
      }
      kit.checkpoint.next = nextStep(subtask, source.location);
      const pause = this.pause();
      if (pause) return pause;
      await writeCheckpoint(subtask, kit.checkpoint);
      const document = await this.read(source);
      if (document instanceof Fault) {
        gaps.push(document);
        continue;
      }
      const { location: key, target } = source;
      const outcome = await this.inParts({
        key,
        source: key,
        ...document,
        target,
        recipe: this.recipeFor({ ...source, text: document.text }),
      });
      if (outcome?.failure && target) outcome.failure.message = `${key}: ${outcome.failure.message}`;
      if (outcome?.failure && wasCutOff(outcome.failure)) {
        gaps.push(new Fault('permanent', outcome.failure.message));
        // So many in a row point to the model's limit, and not to the sources.
        if (++cutOffs >= kit.settings.breaker.limit) break;
        continue;
      }
      if (outcome) return outcome;
      cutOffs = 0;
      for (const kind of ['json', 'txt']) rmSync(this.snapshotOf(source.location, kind), { force: true });
      kit.checkpoint.completed++;
    }
    return gaps.length > 0 ? this.onGaps(gaps) : undefined;
  }

  /** False if the unit has to run. */
  private reuse(unit: WholeUnit): boolean {
    const { ledger, files } = this.kit;
    const parts = this.earlier.find(unit);
    // A unit that has begun here goes on, unless what it has begun with is the start of these same parts.
    const fits = ledger.partsOf(unit.key).every((own, index) => own.header.key === parts?.[index]?.header.key);
    if (!parts || !fits) return false;
    files.write(unit, parts);
    ledger.adopt(parts);
    return true;
  }

  private async inParts(unit: WholeUnit & Document): Promise<HopOutcome | undefined> {
    if (this.reuse(unit)) return undefined;
    const { ledger, history, settings } = this.kit;
    const witness = unit.key === WHOLE_TASK ? undefined : new EvidenceCheck(unit);
    for (;;) {
      const from = ledger.readTo(unit.key);
      const tokens = this.partSize();
      const text = nextPart(unit.text, from, tokens);
      const readTo = from + text.length < unit.text.length ? from + text.length : undefined;
      if (readTo && from === 0 && unit.key !== WHOLE_TASK)
        replaceFile(this.snapshotOf(unit.key), JSON.stringify({ text: unit.text, places: unit.places }));
      const evidenceFor = (result: string) => witness?.evidenceFor(result, { from, to: from + text.length }) ?? {};
      const piece = { ...unit, whole: unit, text, from, readTo, evidenceFor };
      const outcome = await this.runPiece(piece);
      const smaller = Math.min(tokens, text.length) / 2;
      if (outcome?.failure?.kind === 'too_long' && smaller >= SMALLEST_PART_TOKENS) {
        history.recordPartSize({ tokens: Math.floor(smaller), window: settings.model.context_tokens });
        continue;
      }
      const end = outcome ?? (readTo === undefined ? undefined : this.pause());
      if (end || readTo === undefined) return end;
    }
  }

  private partSize(): number {
    const { skill, catalog, history, settings } = this.kit;
    if (!usesModel(skill, catalog)) return Number.POSITIVE_INFINITY;
    const window = settings.model.context_tokens;
    return history.partSize?.window === window ? history.partSize.tokens : partTokens(window);
  }

  /** Between units is the place to stop: for a sample, for a worker that is leaving, and well before the time-out would cut a paid call short. */
  private pause(): HopOutcome | undefined {
    const { assignment, ledger } = this.kit;
    const { sample } = assignment.brief;
    if (sample && ledger.runs >= sample) {
      return this.claim({
        tag: 'partial',
        cause: 'sample',
        next: `The sample of ${sample} is finished. Spawn again for the rest.`,
      });
    }
    const isLate = performance.now() - this.startedAt > (assignment.task.timeout_seconds * 1000) / 2;
    const shouldEnd = isLate || assignment.host.isLeaving;
    return shouldEnd && ledger.runs > this.runsAtStart ? this.claim({ tag: 'autopilot' }) : undefined;
  }

  private async read({ location, mark, raw }: Source): Promise<Document | Fault> {
    // Parts are counted in characters, so every part must be cut from the same text, whatever has happened to the source.
    if (this.kit.ledger.readTo(location) > 0) {
      const [snapshot, textOnly] = [this.snapshotOf(location), this.snapshotOf(location, 'txt')];
      if (existsSync(snapshot)) return documentSchema.parse(JSON.parse(readFileSync(snapshot, 'utf8')));
      // The first release kept only the text.
      if (existsSync(textOnly)) return { text: readFileSync(textOnly, 'utf8'), places: [] };
    }
    try {
      const document = redactDocument(await readDocument(this.kit.assignment.host.locate(location), { raw }));
      if (mark === undefined || document.text.normalize().includes(mark.normalize())) return document;
      return new Fault('permanent', `${location}: does not hold its mark "${mark}", so it may be the wrong source.`);
    } catch (error) {
      if (error instanceof Fault) return error;
      throw error;
    }
  }

  private async onGaps(gaps: Fault[]): Promise<HopOutcome> {
    const { assignment, checkpoint } = this.kit;
    await writeCheckpoint(assignment.subtask, checkpoint);
    const named = gaps.slice(0, GAPS_NAMED).map((gap) => gap.message);
    const more = gaps.length > GAPS_NAMED ? [`And ${gaps.length - GAPS_NAMED} more sources.`] : [];
    const message = [...named, ...more].join('\n');
    const passing = gaps.find((gap) => gap.kind === 'network');
    if (passing)
      return { failure: { kind: 'network', cause: 'sources', message, retry_after_ms: passing.retryAfterMs } };
    const tag = gaps.some((gap) => gap instanceof NoEntry) ? 'blocked' : 'need_user';
    return this.claim({ tag, cause: 'sources', next: message });
  }

  private claim({ files = [], ...fields }: Partial<Claim> & Pick<Claim, 'tag'>): HopOutcome {
    const { checkpoint, assignment } = this.kit;
    return { claim: { ...checkpoint, ...fields, files: [...new Set([assignment.subtask.files.data, ...files])] } };
  }

  private snapshotOf(location: string, kind = 'json'): string {
    return join(this.kit.spillDir, `source-${digestOf(location)}.${kind}`);
  }
}
