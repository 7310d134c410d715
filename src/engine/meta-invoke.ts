import * as z from 'zod';
import { workingStep } from '../skills/step.js';
import { invocableSkills } from '../skills/triggers.js';
import { digestOf } from '../system/digest.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { redact } from '../system/secrets.js';
import { clip, oneLine } from '../system/text.js';
import { defineTool, type Tool } from '../tools/tool.js';
import { META_INVOKE, policyRefusal } from './gates.js';
import type { EngineOptions } from './run.js';
import type { RunLog } from './run-log.js';
import { type RunOutcome, runSkill } from './run-skill.js';
import { RunState } from './run-state.js';

interface MetaInvokeOptions extends Omit<EngineOptions, 'skill' | 'input' | 'log' | 'answer' | 'signal'> {
  /** The log of an invoked run. Its id starts with `runId`, which is the caller's own. */
  openLog(runId: string): RunLog;
  /** Asks the user and gives the reply. It may throw a `Suspension`. Without it, a question is a failure. */
  ask?(pause: Extract<RunOutcome, { status: 'paused' }>): Promise<string | undefined>;
}

/** The tool with which a model runs a MetaSkill. Repeating a call resumes the same run. */
export function metaInvokeTool({ openLog, ask, ...shared }: MetaInvokeOptions): Tool {
  const offered = invocableSkills(shared.catalog, shared.settings);
  const index = offered.map(({ name, description }) => `- ${name}: ${clip(oneLine(description), 160)}`);
  return defineTool({
    name: META_INVOKE,
    description: ['Run a MetaSkill, which is a fixed workflow, and get its result.', ...index].join('\n'),
    schema: z.object({ skill: z.string(), input: z.string() }),
    async run({ skill: name, input }, signal) {
      const skill = shared.catalog.get(name);
      if (!offered.includes(skill)) {
        throw (
          policyRefusal(skill, shared.settings) ??
          new Fault('permanent', `${name} is not a MetaSkill that you may run.`)
        );
      }
      // A skill with side effects runs once per caller, so that a reworded call cannot repeat them.
      const isOnce = skill.steps.some((step) => workingStep(step).hasSideEffect);
      const runId = `${shared.runId}-${digestOf(isOnce ? name : `${skill.digest}\n${name}\n${input}`).slice(0, 8)}`;
      const log = openLog(runId);
      const first = isOnce ? RunState.of(log.history).start?.input : undefined;
      if (first !== undefined && redact(first) !== redact(input)) {
        throw new Fault('permanent', t`${name} has side effects, and was already run with another input: ${first}`);
      }
      // The model never answers, because a question may be a request for a person's consent.
      for (let answer: string | undefined; ; ) {
        const outcome = await runSkill({ ...shared, skill, input, runId, log, answer, signal });
        if (outcome.status === 'ok') return outcome.finalText;
        if (outcome.status === 'suspended') throw outcome.suspension;
        if (outcome.status === 'failed') {
          throw new Fault(outcome.error.kind, outcome.finalText || outcome.error.message, outcome.error);
        }
        answer = await ask?.(outcome);
        if (answer === undefined) throw new Fault('permanent', t`${name} waits for a person:\n${outcome.question}`);
      }
    },
  });
}
