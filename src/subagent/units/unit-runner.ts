import { firstKeyOf } from '../../board/subtask.js';
import { type RunOutcome, runSkill } from '../../engine/run-skill.js';
import type { Steering } from '../../engine/steering.js';
import type { Model } from '../../models/model.js';
import type { Evidence } from '../../results/evidence.js';
import type { Confinement } from '../../sandbox/confinement.js';
import { type Catalog, isBundled } from '../../skills/catalog.js';
import type { Skill } from '../../skills/skill.js';
import type { Transcriber } from '../../sources/read-bytes.js';
import { digestOf } from '../../system/digest.js';
import { Fault } from '../../system/errors.js';
import { redact } from '../../system/secrets.js';
import type { Toolbox } from '../../tools/tool.js';
import type { Settings } from '../../workspace/settings.js';
import type { Assignment } from '../assignment.js';
import { type AgentReturn, boardTools } from '../board-tools.js';
import type { HopHistory } from '../hop-history.js';
import { nestingTools } from '../nesting-tool.js';
import type { RecordForm } from '../records/record-form.js';
import { readBy } from './agent-reading.js';
import type { Checkpointer } from './checkpointer.js';
import type { UnitFailure } from './failure-policy.js';
import { claimOfSuspension, type Stop } from './hop-ending.js';
import { pieceInputs } from './piece-inputs.js';
import { isReusable, reachedOutside } from './recipe.js';
import type { UnitFiles, WholeUnit } from './unit-files.js';
import type { OpenPart, Origin, Stretch, UnitLedger } from './unit-ledger.js';
import type { UnitQueue } from './unit-queue.js';
import { isOneReply } from './width.js';

/** The result of a change is in its files, and each tool that is offered costs tokens on every turn. */
const NOT_FOR_A_CHANGE = ['append_data', 'checkpoint', 'memory_save', 'memory_search'];

/** What one hop runs its units with. */
export interface HopKit {
  assignment: Assignment;
  settings: Settings;
  catalog: Catalog;
  skill: Skill;
  model: () => Model;
  transcriberFor(source: string): Transcriber;
  tools: Toolbox;
  spillDir: string;
  confinement?: Confinement;
  ledger: UnitLedger;
  files: UnitFiles;
  history: HopHistory;
  steering: Steering;
  checkpointer: Checkpointer;
  queue: UnitQueue;
}

/** A source, a part of one, a batch of its rows, or the whole of a subtask that has none. */
export interface Piece extends Stretch {
  whole: WholeUnit;
  /** For a text that is read in parts. */
  part?: { number: number; count: number };
  /** The numbers of its rows. */
  rows?: number[];
  /** In a workbook, the sheet that they are from. */
  sheet?: string;
  ask?: Ask;
  /** Of all that its result is made from, so that an edit elsewhere in its source leaves it standing. */
  basis?: string;
  /** Compares results with the source, and with whatever else an agent read. */
  evidenceFor?(result: string, alsoRead: string[]): Evidence;
}

/** The data for a piece, or for some of its rows. */
export type Result = Stretch & { text: string; header?: Origin };

/** A request for records, or for a verdict. */
export interface Ask {
  form: Pick<RecordForm, 'schema' | 'format'>;
  /** What else the skill is given. */
  inputs?: Record<string, unknown>;
  /** What is shown in place of the piece's own text. */
  text?: string;
  /** The results in a reply, or why it has none. */
  read(reply: string, alsoRead: string[]): Result[] | string;
}

type Interruption = { claim?: Stop['claim']; failure?: UnitFailure; misfit?: string };
export type PieceRunner = (piece: Piece, runId: string) => Promise<Interruption | undefined>;

/** Each reply that was refused makes way for a new run, since the old one would give the same reply from its journal. */
export function runIdOf(kit: HopKit, piece: Piece): string {
  const first = firstRunIdOf(kit, piece);
  const { count } = kit.history.refusalOf(first);
  return count === 0 ? first : digestOf(`${first} ${count}`);
}

export function firstRunIdOf(
  { assignment: { subtask, brief, task }, ledger }: HopKit,
  { whole, from, to }: Piece,
): string {
  const piece = [
    subtask.sessionKey,
    brief.progress.attempt,
    firstKeyOf(task, whole),
    from,
    whole.text?.slice(from, to),
  ];
  return digestOf(JSON.stringify(piece) + (ledger.restartsOf(whole.key) || ''));
}

/** Runs the skill on a piece and commits its data. It gives something only if the piece is not finished. */
export function pieceRunner(kit: HopKit): PieceRunner {
  const { assignment, skill, ledger, history, checkpointer } = kit;
  const { brief, subtask, task } = assignment;
  const inputsFor = pieceInputs(kit);
  // In any other skill, some calls are not for the records.
  const takesSchema =
    skill.steps
      .filter(({ kind }) => kind !== 'tool_call')
      .map(({ kind }) => kind)
      .join() === 'llm_chat';
  // With no source, a person's answer may be most of what the unit is made from.
  const isAnswered = task.sources.length === 0 && brief.progress.answers.length > 0;
  const mayBeReused = !isAnswered && isReusable(task, skill, kit.catalog);

  return async (piece, runId) => {
    const { whole, from, to, ask, rows, sheet } = piece;
    const unreturned = history.unreturned.get(runId);
    if (unreturned) return claimOfAgent(unreturned);
    let said: AgentReturn | undefined = history.done.get(runId);
    const run = history.openRun(runId);
    const checked: OpenPart = { ...piece, evidenceFor: (text) => piece.evidenceFor?.(text, readBy(run.log)) ?? {} };
    const calls = boardTools({
      append: (text) => ledger.save(checked, text),
      checkpoint({ next, completed = checkpointer.current.completed, total = checkpointer.current.total }) {
        // With sources, the runtime does the counting.
        checkpointer.change(task.sources.length > 0 ? { next } : { next, completed, total });
        return checkpointer.write();
      },
      return(words) {
        if (task.write_to && words.tag === 'done') throw new Fault('other', "Reply with the file's text instead.");
        said = words;
        if (words.tag === 'done') history.recordDone(runId, words);
        else history.recordStop(runId, words);
      },
      // A file is one reply. Saving as it goes would drop the lines that repeat.
    }).filter((tool) => !((task.write_to || isOneReply(task)) && tool.savesResults));
    // Subagents of its own would read other sources than the ones that it was given.
    if (task.sources.length === 0) calls.push(...nestingTools(assignment));
    const tools = new Map([...kit.tools, ...calls.map((tool) => [tool.name, tool] as const)]);
    if (isBundled(skill) && assignment.repoView?.isChange) for (const name of NOT_FOR_A_CHANGE) tools.delete(name);
    const outcome = said
      ? undefined
      : await runSkill({
          ...run,
          ...kit.steering,
          ...inputsFor(piece, ask && history.refusalOf(firstRunIdOf(kit, piece)).reason),
          // Ours change only with an upgrade, which must not stop a job.
          acceptEdits: run.acceptEdits || isBundled(skill),
          runId,
          unit: { source: whole.source, offset: from || undefined, rows: rowsOf(piece) },
          isRedo: brief.progress.attempt > 1,
          skill,
          variables: task.variables,
          tools,
          catalog: kit.catalog,
          model: ask && takesSchema ? () => withSchema(kit.model(), ask.form.schema) : kit.model,
          workspace: subtask.workspace,
          settings: kit.settings,
          spillDir: kit.spillDir,
          confinement: kit.confinement,
          handOver: 'suspend',
        });
    if (outcome && outcome.status !== 'ok' && said?.tag !== 'done') return interruption(outcome, said);

    // An agent that ends its change with `return_tag` gives its account there.
    const text = outcome?.status === 'ok' ? outcome.finalText : (task.repo && !ask && said?.next) || '';
    // A MetaSkill has no turn in which to call `return_tag`, so it gives its proof in its final text.
    const proof = task.delivery ? /^proof\s*[:：](.+)$/im.exec(text)?.[1]?.trim() : undefined;
    // Not under the run's own id, which would tell the next hop that there is no final text to fetch.
    if (proof) history.recordDone(`${runId}-proof`, { tag: 'done', proof });
    const no_reuse = !mayBeReused || reachedOutside(run.log.history, task) || undefined;
    const results = ask?.read(text, readBy(run.log)) ?? [
      { from, to, text, header: rows ? { rows: rows.length, sheet } : { basis: piece.basis } },
    ];
    if (typeof results === 'string') return { misfit: results };
    for (const result of results) commit(kit, { ...checked, whole }, result, { run: runId, no_reuse });
    history.closeRun(runId);
    return undefined;
  };
}

function withSchema(model: Model, schema: Record<string, unknown>): Model {
  return { ...model, complete: (request) => model.complete({ ...request, schema }) };
}

/** Puts a result into the data file, and closes its unit if nothing of it is left or unread. */
export function commit(
  kit: HopKit,
  of: Pick<OpenPart, 'evidenceFor'> & { whole: WholeUnit },
  { from, to, text, header: own }: Result,
  origin: Origin,
): void {
  const [piece, header] = [
    { ...of, from, to },
    { ...origin, ...own },
  ];
  if (kit.ledger.isLast(piece) && !of.whole.gaps?.length) closeUnit(kit, of.whole, { piece, text, header });
  else kit.ledger.finishPart(piece, text, { digest: of.whole.recipe, ...header, file_digest: of.whole.fileDigest });
}

/** Commits a unit whose other parts are all finished. If its last part finished before them, it closes with no text. */
export function closeUnit(
  { ledger, files }: HopKit,
  whole: WholeUnit,
  last?: { piece: OpenPart; text: string; header: Origin },
): void {
  const end = whole.text?.length ?? 0;
  const { piece = { whole, from: end, to: end }, text = '', header } = last ?? {};
  const own = { header: { key: whole.key, attempt: ledger.attempt, ...header }, text: redact(text) };
  // The file goes first, so that a finished unit always has one.
  const kept = whole.target ? files.write(whole, [...ledger.partsOf(whole.key), own]) : undefined;
  ledger.finish(piece, text, { digest: whole.recipe, ...header, kept, file_digest: whole.fileDigest });
}

function interruption(outcome: Exclude<RunOutcome, { status: 'ok' }>, said: AgentReturn | undefined): Interruption {
  if (outcome.status === 'failed') {
    const { kind, message, retryAfterMs, blame, code } = outcome.error;
    const cause = code === 'model_not_set' ? 'no_model' : undefined;
    return { failure: { kind, message, retry_after_ms: retryAfterMs, blame, cause } };
  }
  if (outcome.status === 'paused') {
    const wake_at = outcome.deadline ? Date.parse(outcome.deadline) : undefined;
    return { claim: { tag: 'need_user', files: [], next: outcome.question, wake_at } };
  }
  if (said) return claimOfAgent(said);
  return { claim: claimOfSuspension(outcome.suspension) };
}

function rowsOf({ sheet, rows = [] }: Piece): { sheet?: string; first: number; last: number } | undefined {
  const [first, last] = [rows[0], rows.at(-1)];
  return first === undefined || last === undefined ? undefined : { sheet, first, last };
}

function claimOfAgent({ tag, next }: AgentReturn): Interruption {
  return { claim: { tag, files: [], ...((next !== undefined || tag !== 'autopilot') && { next: next ?? '' }) } };
}
