import { fillBaseDir } from '../../skills/entrypoint.js';
import type { Skill } from '../../skills/skill.js';
import type { StepOf } from '../../skills/step.js';
import { t } from '../../system/language.js';
import { evaluateCondition } from '../../template/template.js';
import { runAgentLoop } from '../agent/agent-loop.js';
import { toolRefusal } from '../gates.js';
import { render, type StepCall, type StepOutput } from '../run.js';
import { StepError } from '../step-error.js';
import { languageLine } from '../user-language.js';
import { promptOf } from './llm-chat.js';

type Delegating = StepOf<'agent' | 'skill_exec'>;

export async function runAgent(step: Delegating, call: StepCall): Promise<StepOutput> {
  const { run, scope, signal } = call;
  const { skill: running, tools, settings, log, handOver, spillDir, notes, during, runId } = run.options;
  const skill = delegateOf(step, call);
  const { system, task } = promptOf(render(step.with, scope), scope.input);
  // After a rejected output the scope changes, because resuming the old loop would give the same answer.
  const loop = [step.id, call.child?.item, run.state.of(step.id).refusedOutputs].filter(Boolean).join('#');
  const reply = await runAgentLoop({
    scope: loop,
    system: [fillBaseDir(skill.body, skill.dir) || skill.description, system, languageLine(step, call, skill.body)]
      .filter(Boolean)
      .join('\n\n'),
    task,
    model: run.options.model(),
    tools: new Map([...tools].filter(([name]) => ![running, skill].some((each) => toolRefusal(name, step, each)))),
    maxTurns: step.maxTurns,
    failureLimit: settings.breaker.limit,
    log,
    handOver,
    spillDir,
    signal,
    notes,
    during:
      during &&
      ((label, work) => during(running.kind === 'meta' ? `${step.id}: ${label}` : label, work, [runId, step.id])),
  });
  // A standard skill may reply with nothing if it worked through tools, but one that read a source must have saved.
  const hasSaved = log.history.some((record) => record.type === 'agent_tool' && record.outcome === 'saved');
  if (!reply.trim() && (running.kind === 'meta' || (run.options.unit?.source !== undefined && !hasSaved)))
    throw new StepError('empty_reply', t`the agent ended with no reply`, { blame: 'input' });
  run.state.replies.set(loop, reply.trim());
  return { output: reply.trim(), replyOf: loop };
}

/** The standard skill that a step hands its work to. */
export function delegateOf(step: Delegating, { run, scope }: StepCall): Skill {
  const chosen = step.alternatives.find(({ when }) => !when || evaluateCondition(when, scope)) ?? step;
  return run.options.catalog.get(chosen.skill, run.options.skill);
}
