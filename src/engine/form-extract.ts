import type { Answers } from '../journal/run-records.js';
import { messagesFor } from '../models/model.js';
import { jsonIn } from '../models/reply-json.js';
import { expectationOf, type Field, readField } from '../skills/clarify.js';
import type { StepOf } from '../skills/step.js';
import { isRecord } from '../system/documents.js';
import { Suspension } from '../system/errors.js';
import { clip } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import type { StepCall } from './run.js';

/** Answers that a model finds in the request and the step's dependencies. The user can still correct them. */
export async function suggestAnswers({ clarify, dependsOn }: StepOf<'user_input'>, call: StepCall): Promise<Answers> {
  const { input, outputs } = call.scope;
  const known = [input, ...dependsOn.map((id) => outputs[id] ?? '')].map((text) => clip(text, 4000)).join('\n\n');
  return clarify.nlExtract && clarify.fields.length > 0 && known.trim()
    ? extractAnswers(clarify.fields, known, call)
    : {};
}

/** Gives no answers if there is no model or the call fails. The user then fills in the form. */
export async function extractAnswers(fields: Field[], text: string, { run, signal }: StepCall): Promise<Answers> {
  const described = fields.map((field) => ({ name: field.name, expected: expectationOf(field) }));
  let found: unknown;
  try {
    const messages = messagesFor(fillTemplate('prompts/fill-form.md', { fields: described }), text);
    found = jsonIn((await run.options.model().complete({ messages, signal })).text);
  } catch (error) {
    if (error instanceof Suspension || signal.aborted) throw error;
  }
  const values = isRecord(found) ? found : {};
  return Object.fromEntries(
    fields.flatMap((field) => {
      const reading = Object.hasOwn(values, field.name) ? readField(field, values[field.name]) : undefined;
      return reading && 'value' in reading && reading.value !== '' ? [[field.name, reading.value]] : [];
    }),
  );
}
