import { jsonIn } from '../models/reply-json.js';
import type { Step } from '../skills/step.js';
import { isRecord } from '../system/documents.js';
import { joinNames } from '../system/joining.js';
import { t } from '../system/language.js';
import { clip, oneLine } from '../system/text.js';
import type { StepOutput } from './run.js';
import { StepError } from './step-error.js';

/** A choice becomes the label as its author spelled it, so that conditions can compare it. JSON is kept as it came. */
export function enforceContract(step: Step, result: StepOutput): StepOutput {
  const { output } = result;
  if (step.requiredProperties) {
    const value = jsonIn(output);
    if (!isRecord(value))
      throw new StepError('output_contract_failed', t`expected a JSON object, and got ${quote(output)}`);
    const missing = step.requiredProperties.filter((key) => !Object.hasOwn(value, key));
    if (missing.length > 0) throw new StepError('output_contract_failed', t`the output lacks ${joinNames(missing)}`);
  }
  if (step.choices.length === 0) return result;
  const choice = choiceIn(output, step.choices);
  if (choice === undefined) throw new StepError('invalid_output_choice', notAChoice(output, step.choices));
  return { output: choice, collected: result.collected };
}

/** The choice that the whole text is, letter case and the quotes or punctuation around it aside. */
export function choiceIn(text: string, choices: string[]): string | undefined {
  const bare = (word: string): string => /[^\s\p{P}`](.*[^\s\p{P}`])?/su.exec(word)?.[0].toLowerCase() ?? word;
  const answer = text.trim();
  return (
    choices.find((choice) => choice === answer) ??
    choices.find((choice) => choice.toLowerCase() === answer.toLowerCase()) ??
    choices.find((choice) => bare(choice) === bare(answer))
  );
}

export function notAChoice(text: string, choices: string[]): string {
  return t`expected one of ${joinNames(choices)}, and got ${quote(text)}`;
}

export function quote(text: string): string {
  return t`"${oneLine(clip(text, 120))}"`;
}
