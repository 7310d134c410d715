import { dataText } from '../../board/data-file.js';
import type { Claim } from '../../board/events.js';
import { writeCheckpoint } from '../../board/report-back.js';
import type { Checkpoint } from '../../board/return-tag.js';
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
import type { Assignment, HopOutcome } from '../assignment.js';
import { type AgentReturn, boardTools } from '../board-tools.js';
import type { HopHistory } from '../hop-history.js';
import { nestingTool } from '../nesting-tool.js';
import { isReusable, reachedOutside } from './recipe.js';
import type { UnitFiles, WholeUnit } from './unit-files.js';
import type { UnitLedger } from './unit-ledger.js';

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
  /** How far the subtask is. An agent's `checkpoint` call changes it. */
  checkpoint: Checkpoint;
}

/** A source, a part of one, or the whole of a subtask that has none. */
export interface Piece {
  key: string;
  whole: WholeUnit;
  source?: string;
  text?: string;
  from: number;
  /** Set when more of the source follows. */
  readTo?: number;
}

/** The dependencies' data may take this share of an agent's window. The agent can read the rest from their files. */
const DEPENDENCY_SHARE = 0.2;
const MAX_DEPENDENCY_CHARACTERS = 1_000_000;

export type PieceRunner = (piece: Piece) => Promise<HopOutcome | undefined>;

/** Runs the skill on a piece and commits its data. It gives an outcome only if the hop must end without that. */
export function pieceRunner(kit: HopKit): PieceRunner {
  const { assignment, skill, ledger, history } = kit;
  const { brief, subtask, task } = assignment;
  const { input, inputs } = inputsFor(kit);
  // With no source, a person's answer may be most of what the unit is made from.
  const isAnswered = task.sources.length === 0 && brief.progress.answers.length > 0;
  const mayBeReused = !isAnswered && isReusable(task, skill, kit.catalog);

  return async (piece) => {
    const runId = digestOf(
      JSON.stringify([subtask.sessionKey, brief.progress.attempt, piece.key, piece.from, piece.text]),
    );
    if (history.unreturned?.run === runId) return claimOfAgent(history.unreturned, kit.checkpoint);
    const cutOff = task.sources.length > 0 && history.cutOff.get(runId);
    if (cutOff) return { failure: { kind: 'other', message: cutOff } };
    let said: AgentReturn | undefined = history.done.get(runId);
    const calls = boardTools({
      append: (text) => ledger.save(piece, text),
      checkpoint({ next, completed = kit.checkpoint.completed, total = kit.checkpoint.total }) {
        // With sources, the runtime does the counting.
        kit.checkpoint = task.sources.length > 0 ? { ...kit.checkpoint, next } : { next, completed, total };
        return writeCheckpoint(subtask, kit.checkpoint);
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
    const source = piece.source === piece.key ? assignment.host.locate(piece.key) : piece.source;
    const run = history.openRun(runId);
    const outcome = said
      ? undefined
      : await runSkill({
          ...run,
          ...kit.steering,
          runId,
          unit: { source: piece.source, offset: piece.from || undefined },
          isRedo: brief.progress.attempt > 1,
          skill,
          input,
          variables: task.variables,
          inputs: piece.text === undefined ? inputs : { ...inputs, source, source_text: piece.text },
          tools: new Map([...kit.tools, ...calls.map((tool) => [tool.name, tool] as const)]),
          catalog: kit.catalog,
          model: kit.model,
          workspace: subtask.workspace,
          settings: kit.settings,
          spillDir: kit.spillDir,
          handOver: 'suspend',
        });
    if (outcome && outcome.status !== 'ok' && said?.tag !== 'done') return interruption(outcome, said, kit.checkpoint);

    const text = outcome?.status === 'ok' ? outcome.finalText : '';
    // A MetaSkill has no turn in which to call `return_tag`, so it gives its proof in its final text.
    const proof = task.delivery ? /^proof\s*[:：](.+)$/im.exec(text)?.[1]?.trim() : undefined;
    // Not under the run's own id, which would tell the next hop that there is no final text to fetch.
    if (proof) history.recordDone(`${runId}-proof`, { tag: 'done', proof });
    const no_reuse = !mayBeReused || reachedOutside(run.log.history, task) || undefined;
    const last = { header: { key: piece.key, attempt: brief.progress.attempt, no_reuse }, text: redact(text) };
    // The file goes first, so that a finished unit always has one.
    const kept =
      piece.readTo === undefined ? kit.files.write(piece.whole, [...ledger.partsOf(piece.key), last]) : undefined;
    ledger.finish({ ...piece, digest: piece.whole.recipe, no_reuse, kept }, text);
    return undefined;
  };
}

function interruption(
  outcome: Exclude<RunOutcome, { status: 'ok' }>,
  said: AgentReturn | undefined,
  checkpoint: Checkpoint,
): HopOutcome {
  const claim = (fields: Partial<Claim> & Pick<Claim, 'tag'>): HopOutcome => ({
    claim: { ...checkpoint, files: [], ...fields },
  });
  if (outcome.status === 'failed') {
    const { kind, message, retryAfterMs, code } = outcome.error;
    return {
      failure: {
        kind,
        message,
        retry_after_ms: retryAfterMs,
        cause: code === 'model_not_set' ? 'no_model' : undefined,
      },
    };
  }
  if (outcome.status === 'paused') {
    return claim({
      tag: 'need_user',
      next: outcome.question,
      wake_at: outcome.deadline ? Date.parse(outcome.deadline) : undefined,
    });
  }
  if (said) return claimOfAgent(said, checkpoint);
  const { reason, message } = outcome.suspension;
  return reason === 'budget' ? claim({ tag: 'partial', cause: 'budget', next: message }) : claim({ tag: 'autopilot' });
}

function claimOfAgent({ tag, next }: AgentReturn, checkpoint: Checkpoint): HopOutcome {
  return { claim: { ...checkpoint, files: [], tag, next: next ?? (tag === 'autopilot' ? checkpoint.next : '') } };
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
