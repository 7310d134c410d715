import { type Budget, budgetLeft } from '../../board/budget.js';
import { hasDataAfter, readData } from '../../board/data-file.js';
import type { Claim } from '../../board/events.js';
import { parseStatus } from '../../board/status-reader.js';
import { TrackedSubtask } from '../../board/tracked-subtask.js';
import { recordOf } from '../../models/prices.js';
import { SavedItems } from '../../results/saved-items.js';
import { digestOf } from '../../system/digest.js';
import type { FaultKind } from '../../system/errors.js';
import { FENCE } from '../../system/markdown.js';
import { redact } from '../../system/secrets.js';
import { clip, oneLine } from '../../system/text.js';
import type { AgentPreset } from '../../workspace/agent-preset.js';
import { loadSettings } from '../../workspace/settings.js';
import type { Assignment, HopOutcome } from '../assignment.js';
import { failureOf, runAsSubagent } from '../command-hop.js';
import { hopAccount } from '../hop-model.js';
import { UnitLedger } from '../units/unit-ledger.js';
import { AgentOutput } from './agent-output.js';
import { argsWith, findPreset } from './agent-presets.js';

const ANSWER = 'answer';
const RETURN_BLOCK = new RegExp(String.raw`^(${FENCE}\w*\n)?#*[ *]*subagent[ _]return\b`, 'im');
/** The agent was not allowed to report through our commands, and answered instead. */
const OUR_COMMANDS = /openclaw-tasks tasks (append|checkpoint|return) /;

const NEEDS_A_PERSON =
  /\b40[123]\b|\blog ?in\b|unauthori[sz]ed|authenticat|api[ _]key|quota|credit|usage limit|permission/i;
const MAY_PASS = /\b(429|5\d\d)\b|overloaded|rate limit|connection|econn|network|timed? ?out/i;

/** Another agent program as the subagent. One that ignores the protocol and just answers has its answer saved and judged. */
export async function runAgentHop(
  assignment: Assignment,
  agent: { name: string; argv: string[] },
): Promise<HopOutcome> {
  const { brief, subtask, task } = assignment;
  const settings = loadSettings(subtask.workspace);
  const preset = findPreset(agent.name, settings);
  const account = hopAccount(assignment, settings);
  const served = { model: task.model ?? agent.name };
  const claim = (fields: Partial<Claim> & Pick<Claim, 'tag' | 'next'>): HopOutcome => ({
    claim: { ...brief.checkpoint, files: [], ...fields },
  });
  const outOfBudget = (): HopOutcome | undefined => {
    const reason = account.exhausted(served);
    return reason === undefined ? undefined : claim({ tag: 'partial', cause: 'budget', next: reason });
  };
  const ledger = new UnitLedger(subtask.files.data, brief.progress.attempt);
  const finished = { tag: 'done', next: '', completed: brief.checkpoint.total } as const;
  if (ledger.isFinished(ANSWER)) return claim(finished);
  const held = outOfBudget();
  if (held) return held;

  const output = new AgentOutput(preset.output);
  const argv = [...agent.argv, ...budgetArgs(preset, budgetLeft(account.balances()))];
  const result = await runAsSubagent(assignment, { argv, onLine: output.onLine });
  output.finish(result.stdout);
  const { usage } = output;
  if (usage.input + usage.output > 0 || usage.cost) account.charge(recordOf(settings, served, usage));

  const denied = output.denied.filter((what) => !OUR_COMMANDS.test(what));
  if (denied.length > 0) {
    const what = clip(oneLine(redact(denied.join(' '))), 300);
    return claim({
      tag: 'blocked',
      next: `${agent.name} was denied a permission: ${what}. Grant it in that program's settings and retry, or plan again with agent_args.`,
    });
  }
  const { claim: ownClaim, progress } = new TrackedSubtask(subtask);
  const hasAppended = hasDataAfter(subtask.files.data, progress.open?.dataBytes ?? 0);
  if (output.error || result.problem || !(output.answer.trim() || hasAppended || ownClaim)) {
    const failure = failureOf(agent.name, result, output.error ?? (result.problem ? undefined : 'It gave no answer.'));
    return (
      (!ownClaim && outOfBudget()) || {
        failure: failure.kind === 'permanent' ? failure : { ...failure, kind: kindOf(failure.message) },
      }
    );
  }
  if (ownClaim && hasAppended) return {};

  const [results = ''] = output.answer.split(RETURN_BLOCK);
  const said = ownClaim ?? parseStatus(output.answer).return;
  const saved = new SavedItems();
  if (hasAppended) for (const unit of readData(subtask.files.data)) saved.add(unit.text);
  const text = hasAppended ? saved.unsaved(results) : results;
  const answer = { whole: { key: ANSWER }, from: 0, to: 0 };
  // One that has asked for subagents is not finished, whatever it says: it must run again to use them.
  if (progress.proposal || (said && said.tag !== 'done')) ledger.save(answer, text);
  else ledger.finish(answer, text, { digest: digestOf(JSON.stringify([agent.argv, task.goal, task.input])) });
  if (ownClaim) return {};
  return claim(
    said
      ? {
          ...said,
          ...(said.total === 0 && (said.tag === 'done' ? finished : brief.checkpoint)),
          tag: said.tag,
          next: said.next,
        }
      : finished,
  );
}

function budgetArgs(preset: AgentPreset, { cost, tokens }: Budget): string[] {
  const cents = cost === undefined ? undefined : Math.max(0.01, cost).toFixed(2);
  return [...argsWith(preset.cost_args, 'cost', cents), ...argsWith(preset.token_args, 'tokens', tokens?.toFixed(0))];
}

function kindOf(message: string): FaultKind {
  if (NEEDS_A_PERSON.test(message)) return 'permanent';
  return MAY_PASS.test(message) ? 'network' : 'other';
}
