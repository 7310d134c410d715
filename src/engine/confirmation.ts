import { type Field, readField } from '../skills/clarify.js';
import { isGoAhead } from '../system/consent.js';
import { t } from '../system/language.js';
import { clip, oneLine } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import { labelledReply } from './form-reply.js';
import type { ActiveRun, Question } from './run.js';
import { CONFIRMATION } from './run-state.js';
import { StepError } from './step-error.js';
import { wordingOf } from './user-language.js';

const CONFIRM: Field = { name: 'confirm', type: 'boolean', required: true, options: [] };
const REFUSAL = /^(no|nope|cancel|stop|abort|do not|don['’]t)\b|^(取消|停止|不同意)/i;

/** Yes, no, or undefined for a reply that is neither. */
export function consentIn(reply: string): boolean | undefined {
  const answer = String(labelledReply(reply, [CONFIRM])?.values.confirm ?? reply).trim();
  if (isGoAhead(answer)) return true;
  const reading = readField(CONFIRM, answer.replace(/[.!。！]$/, ''));
  if ('value' in reading) return Boolean(reading.value);
  return REFUSAL.test(answer) ? false : undefined;
}

/** The question that a person must say yes to before any step runs, while it is open. Throws if they said no. */
export function openConfirmation(run: ActiveRun): Question | undefined {
  const { skill, input, consent: standing } = run.options;
  // An earlier release may have begun the run without asking.
  if (!skill.confirmation || run.state.hasBegun) return undefined;
  const { answer } = run.state.of(CONFIRMATION);
  const consent = answer === undefined ? standing : consentIn(answer);
  if (consent === false)
    throw StepError.permanent('user_input_cancelled', t`${skill.name} was not run, because the answer was no.`);
  if (consent) {
    if (run.state.end?.type === 'run_paused') run.record({ type: 'run_answered', step: CONFIRMATION, text: 'yes' });
    return undefined;
  }
  const language = wordingOf(run.scope);
  const text = fillTemplate(`${language}/confirm-skill.md`, {
    name: skill.name,
    request: clip(oneLine(input), 300),
    outcome: skill.confirmation.outcome[language],
    assumptions: skill.confirmation.assumptions[language],
  });
  // The last line is the question itself.
  const lines = text.split('\n');
  const fields = [{ ...CONFIRM, prompt: lines.pop() }];
  return { step: CONFIRMATION, text, form: { intro: lines.join('\n'), fields, cancelWords: [] } };
}
