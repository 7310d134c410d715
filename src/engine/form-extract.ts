import type { Answers } from '../journal/run-records.js';
import { messagesFor } from '../models/model.js';
import { jsonIn } from '../models/reply-json.js';
import { expectationOf, type Field, isLeftOpen, readField } from '../skills/clarify.js';
import { type StepOf, workingStep } from '../skills/step.js';
import { isRecord } from '../system/documents.js';
import { Suspension } from '../system/errors.js';
import { clip } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import type { StepCall } from './run.js';

/** Answers that a model finds in the request and the step's dependencies. The user can still correct them. */
export async function suggestAnswers(step: StepOf<'user_input'>, call: StepCall): Promise<Answers> {
  const { nlExtract, fields } = step.clarify;
  const known = knownTo(step, call);
  return nlExtract && fields.length > 0 && known.trim() ? extractAnswers(fields, known, call) : {};
}

export function extractAnswers(fields: Field[], text: string, call: StepCall): Promise<Answers> {
  return askModel('prompts/fill-form.md', fields, text, call);
}

/** Values for the fields that the user answered with "you decide". `given` are their other answers. */
export async function decideAnswers(
  step: StepOf<'user_input'>,
  { fields, given }: { fields: Field[]; given: Answers },
  call: StepCall,
): Promise<Answers> {
  // Before a step that pays or sends, a choice may be the user's consent, which no model gives for them.
  const hasEffects = call.run.options.skill.steps.some((each) => workingStep(each).hasSideEffect);
  const open = fields.filter(({ type }) => !hasEffects || (type !== 'enum' && type !== 'boolean'));
  if (open.length === 0) return {};
  const others = Object.entries(given).flatMap(([name, value]) => (value === '' ? [] : `${name}: ${value}`));
  const text = [`Request: ${knownTo(step, call)}`, ...others].join('\n');
  return askModel('prompts/decide-fields.md', open, text, call);
}

function knownTo({ dependsOn }: StepOf<'user_input'>, { scope: { input, outputs } }: StepCall): string {
  return [input, ...dependsOn.map((id) => outputs[id] ?? '')].map((text) => clip(text, 4000)).join('\n\n');
}

/** Gives no answers if there is no model or the call fails. The user then fills in the form. */
async function askModel(prompt: string, fields: Field[], text: string, { run, signal }: StepCall): Promise<Answers> {
  const described = fields.map((field) => ({ ...field, expected: expectationOf(field) }));
  let found: unknown;
  try {
    const messages = messagesFor(fillTemplate(prompt, { fields: described }), text);
    found = jsonIn((await run.options.model().complete({ messages, signal })).text);
  } catch (error) {
    if (error instanceof Suspension || signal.aborted) throw error;
  }
  const values = isRecord(found) ? found : {};
  return Object.fromEntries(
    fields.flatMap((field) => {
      const reading =
        Object.hasOwn(values, field.name) && !isLeftOpen(field, values[field.name])
          ? readField(field, values[field.name])
          : undefined;
      return reading && 'value' in reading && reading.value !== '' ? [[field.name, reading.value]] : [];
    }),
  );
}
