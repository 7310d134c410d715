import { dataText } from '../../board/data-file.js';
import { type RunOutcome, runSkill } from '../../engine/run-skill.js';
import type { Steering } from '../../engine/steering.js';
import type { Model } from '../../models/model.js';
import type { Catalog } from '../../skills/catalog.js';
import type { Skill } from '../../skills/skill.js';
import { digestOf } from '../../system/digest.js';
import { Fault } from '../../system/errors.js';
import { redact } from '../../system/secrets.js';
import type { Toolbox } from '../../tools/tool.js';
import type { Settings } from '../../workspace/settings.js';
import { background, briefForAgent } from '../agents/briefing.js';
import type { Assignment } from '../assignment.js';
import { type AgentReturn, boardTools } from '../board-tools.js';
import type { HopHistory } from '../hop-history.js';
import { nestingTool } from '../nesting-tool.js';
import type { Checkpointer } from './checkpointer.js';
import type { UnitFailure } from './failure-policy.js';
import type { Stop } from './hop-ending.js';
import { isReusable, reachedOutside } from './recipe.js';
import type { UnitFiles, WholeUnit } from './unit-files.js';
import type { OpenPart, UnitLedger } from './unit-ledger.js';
import type { UnitQueue } from './unit-queue.js';

/** What one hop runs its units with. */
export interface HopKit {
  assignment: Assignment;
  settings: Settings;
  catalog: Catalog;
  skill: Skill;
  model: () => Model;
  tools: Toolbox;
  spillDir: string;
  ledger: UnitLedger;
  files: UnitFiles;
  history: HopHistory;
  steering: Steering;
  checkpointer: Checkpointer;
  queue: UnitQueue;
}

/** A source, a part of one, or the whole of a subtask that has none. */
export type Piece = OpenPart & { whole: WholeUnit };

/** The dependencies' data may take this share of an agent's window. The agent can read the rest from their files. */
const DEPENDENCY_SHARE = 0.2;
const MAX_DEPENDENCY_CHARACTERS = 1_000_000;

type Interruption = { claim?: Stop['claim']; failure?: UnitFailure };
export type PieceRunner = (piece: Piece, runId: string) => Promise<Interruption | undefined>;

export function runIdOf({ assignment: { subtask, brief }, ledger }: HopKit, { whole, from, to }: Piece): string {
  const piece = [subtask.sessionKey, brief.progress.attempt, whole.key, from, whole.text?.slice(from, to)];
  return digestOf(JSON.stringify(piece) + (ledger.restartsOf(whole.key) || ''));
}

/** Runs the skill on a piece and commits its data. It gives something only if the piece is not finished. */
export function pieceRunner(kit: HopKit): PieceRunner {
  const { assignment, skill, ledger, history, checkpointer } = kit;
  const { brief, subtask, task } = assignment;
  const { input, inputs } = inputsFor(kit);
  // With no source, a person's answer may be most of what the unit is made from.
  const isAnswered = task.sources.length === 0 && brief.progress.answers.length > 0;
  const mayBeReused = !isAnswered && isReusable(task, skill, kit.catalog);

  return async (piece, runId) => {
    const { whole, from, to } = piece;
    const unreturned = history.unreturned.get(runId);
    if (unreturned) return claimOfAgent(unreturned);
    let said: AgentReturn | undefined = history.done.get(runId);
    const calls = boardTools({
      append: (text) => ledger.save(piece, text),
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
    }).filter((tool) => !(task.write_to && tool.savesResults));
    // Subagents of its own would read other sources than the ones that it was given.
    if (task.sources.length === 0) calls.push(nestingTool(assignment));
    const source = whole.source === whole.key ? assignment.host.locate(whole.key) : whole.source;
    const run = history.openRun(runId);
    const outcome = said
      ? undefined
      : await runSkill({
          ...run,
          ...kit.steering,
          runId,
          unit: { source: whole.source, offset: from || undefined },
          isRedo: brief.progress.attempt > 1,
          skill,
          input,
          variables: task.variables,
          inputs: whole.text === undefined ? inputs : { ...inputs, source, source_text: whole.text.slice(from, to) },
          tools: new Map([...kit.tools, ...calls.map((tool) => [tool.name, tool] as const)]),
          catalog: kit.catalog,
          model: kit.model,
          workspace: subtask.workspace,
          settings: kit.settings,
          spillDir: kit.spillDir,
          handOver: 'suspend',
        });
    if (outcome && outcome.status !== 'ok' && said?.tag !== 'done') return interruption(outcome, said);

    const text = outcome?.status === 'ok' ? outcome.finalText : '';
    // A MetaSkill has no turn in which to call `return_tag`, so it gives its proof in its final text.
    const proof = task.delivery ? /^proof\s*[:：](.+)$/im.exec(text)?.[1]?.trim() : undefined;
    // Not under the run's own id, which would tell the next hop that there is no final text to fetch.
    if (proof) history.recordDone(`${runId}-proof`, { tag: 'done', proof });
    const no_reuse = !mayBeReused || reachedOutside(run.log.history, task) || undefined;
    if (ledger.isLast(piece)) closeUnit(kit, whole, { piece, text, header: { run: runId, no_reuse } });
    else ledger.finishPart(piece, text, { digest: whole.recipe, run: runId, no_reuse });
    history.closeRun(runId);
    return undefined;
  };
}

/** Commits a unit whose other parts are all finished. If its last part finished before them, it closes with no text. */
export function closeUnit(
  { ledger, files }: HopKit,
  whole: WholeUnit,
  last?: { piece: Piece; text: string; header: { run: string; no_reuse?: boolean } },
): void {
  const end = whole.text?.length ?? 0;
  const { piece = { whole, from: end, to: end }, text = '', header } = last ?? {};
  const own = { header: { key: whole.key, attempt: ledger.attempt, ...header }, text: redact(text) };
  // The file goes first, so that a finished unit always has one.
  const kept = whole.target ? files.write(whole, [...ledger.partsOf(whole.key), own]) : undefined;
  ledger.finish(piece, text, { digest: whole.recipe, ...header, kept });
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
  const { reason, message } = outcome.suspension;
  if (reason === 'budget') return { claim: { tag: 'partial', files: [], cause: 'budget', next: message } };
  return { claim: { tag: 'autopilot', files: [] } };
}

function claimOfAgent({ tag, next }: AgentReturn): Interruption {
  return { claim: { tag, files: [], ...((next !== undefined || tag !== 'autopilot') && { next: next ?? '' }) } };
}

/** An agent is told everything in its task. A MetaSkill's `input` stays as the plan gave it, and the rest goes in `inputs`. */
function inputsFor({ assignment, skill, settings }: HopKit): { input: string; inputs: Record<string, unknown> } {
  const { brief, task, dependencies } = assignment;
  const tokens = settings.model.context_tokens * DEPENDENCY_SHARE;
  if (skill.kind === 'standard') return { input: briefForAgent(assignment, tokens), inputs: {} };
  const input = task.input ?? task.goal;
  const inputs = {
    goal: task.goal,
    format: task.format ?? '',
    feedback: brief.progress.feedback ?? '',
    cwd: task.cwd,
    session_id: task.session_key,
    user_message: [input, background(assignment, tokens)].filter(Boolean).join('\n\n'),
    dependencies: Object.fromEntries(
      dependencies.map(({ name, dataFile }) => [name, dataText(dataFile, MAX_DEPENDENCY_CHARACTERS)]),
    ),
  };
  return { input, inputs };
}
