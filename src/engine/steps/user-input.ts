import type { NewRecord } from '../../journal/records.js';
import type { Answers } from '../../journal/run-records.js';
import {
  answerNeeded,
  type Clarify,
  expectationOf,
  type Field,
  isBlank,
  isLeftOpen,
  readField,
} from '../../skills/clarify.js';
import type { StepOf } from '../../skills/step.js';
import { currentLanguage, t } from '../../system/language.js';
import { languageOf } from '../../system/text.js';
import { evaluateCondition } from '../../template/template.js';
import { fillTemplate } from '../../workspace/templates.js';
import { decideAnswers, extractAnswers, suggestAnswers } from '../form-extract.js';
import { type FormReply, labelledReply, positionalReply } from '../form-reply.js';
import { Pause, type Question, render, type StepCall, type StepOutput, type TemplateScope } from '../run.js';
import { StepError } from '../step-error.js';
import { withoutChineseHalf } from '../user-language.js';

type Form = Pick<NewRecord<'step_asked'>, 'given' | 'suggested' | 'problems' | 'cleared'>;

const NOTES: Field = { name: 'additional_notes', type: 'string', required: false, options: [] };

/** Pauses until a person has given every answer. What they have said so far is in the journal. */
export async function askUser(step: StepOf<'user_input'>, call: StepCall): Promise<StepOutput> {
  const { run, scope } = call;
  const { clarify } = step;
  const { form: earlier, answer, deadline } = run.state.of(step.id);
  if (!earlier && isSkipped(clarify, scope)) return { output: '' };
  if (answer === undefined && deadline && Date.parse(deadline) <= Date.now()) {
    throw StepError.permanent('user_input_timeout', t`no answer came by ${deadline}`);
  }

  let form: Form = earlier ?? { given: {}, suggested: await suggestAnswers(step, call), problems: [] };
  if (answer !== undefined) {
    const labelled = labelledReply(answer, [...clarify.fields, NOTES]);
    if (isCancel(answer, clarify, labelled))
      throw StepError.permanent('user_input_cancelled', t`cancelled by the user`);
    if (clarify.fields.length === 0) {
      const output = answer.trim() || String(render(step.with.default ?? '', scope));
      if (output) return { output };
      form = { ...form, problems: [t`The answer is empty.`] };
    } else {
      form = await fillIn(form, { answer, labelled, step }, call);
      if (isComplete(form, clarify, labelled)) return outputOf(form, clarify);
    }
  }
  const question = questionOf(step.id, clarify, form, scope);
  const { given, suggested, problems, cleared } = form;
  if (form !== earlier) run.record({ type: 'step_asked', step: step.id, given, suggested, problems, cleared });
  throw new Pause(question);
}

function isSkipped({ skipIf }: Clarify, scope: TemplateScope): boolean {
  try {
    return Boolean(skipIf && evaluateCondition(skipIf, scope));
  } catch {
    // When in doubt, ask.
    return false;
  }
}

/** A keyword inside a labelled answer, as in `route: non-stop`, is part of that answer. */
function isCancel(answer: string, clarify: Clarify, labelled: FormReply | undefined): boolean {
  const reply = answer.trim().toLowerCase();
  return (
    clarify.cancelWords.some((word) => word.toLowerCase() === reply.replace(/[.!。！]$/, '')) ||
    (!labelled && clarify.cancelKeywords.some((word) => word && reply.includes(word.toLowerCase())))
  );
}

/** The fields that a reply without names is about. A chat asks for one at a time. */
function openFields({ given }: Form, { fields, mode }: Clarify): Field[] {
  const open = fields.filter(({ name }) => !Object.hasOwn(given, name));
  return mode === 'chat' ? open.slice(0, 1) : open.length > 0 ? open : fields;
}

async function fillIn(
  form: Form,
  { answer, labelled, step }: { answer: string; labelled: FormReply | undefined; step: StepOf<'user_input'> },
  call: StepCall,
): Promise<Form> {
  const { clarify } = step;
  const open = openFields(form, clarify);
  const reply = labelled ?? (await unlabelledReply(answer, open, clarify, call));
  const given = { ...form.given };
  const cleared = new Set(form.cleared);
  const problems = [...reply.problems];
  const asked = clarify.mode === 'chat' && !labelled ? open : [...clarify.fields, NOTES];
  const leftOpen: Field[] = [];
  for (const field of asked) {
    const raw = Object.hasOwn(reply.values, field.name) ? reply.values[field.name] : undefined;
    const reading = isBlank(raw) ? undefined : readField(field, raw);
    if (isLeftOpen(field, raw)) leftOpen.push(field);
    else if (reading && 'value' in reading) {
      given[field.name] = reading.value;
      cleared.delete(field.name);
    } else if (reading) problems.push(t`${field.name}: ${reading.problem}.`);
    else if (field.required && answerTo(field, form) === undefined) problems.push(t`${field.name}: ${answerNeeded()}.`);
    else if (labelled && raw === null && !field.required) cleared.add(field.name);
    // In chat mode, a blank reply answers an optional field.
    else if (asked === open) given[field.name] = '';
  }
  const fields = leftOpen.map((field) => inUsersLanguage(field, call.scope));
  const suggested = { ...form.suggested, ...(await decideAnswers(step, { fields, given }, call)) };
  for (const field of leftOpen) {
    if (answerTo(field, { ...form, given: {}, suggested }) !== undefined) given[field.name] = '';
    else problems.push(t`${field.name}: ${answerNeeded()}.`);
  }
  return { given, suggested, problems: [...new Set(problems)], cleared: cleared.size > 0 ? [...cleared] : undefined };
}

/** Calls the model only if the reply cannot be read one field per line. */
async function unlabelledReply(answer: string, open: Field[], clarify: Clarify, call: StepCall): Promise<FormReply> {
  // One "you decide" is about all that is still needed.
  const leftOpen = open.filter((field) => isLeftOpen(field, answer));
  if (leftOpen.length > 0)
    return { values: Object.fromEntries(leftOpen.map(({ name }) => [name, answer])), problems: [] };
  const plain = positionalReply(answer, open, clarify.mode === 'form' ? clarify.fields : open);
  const values = Object.entries(plain.values);
  const fits = values.every(([name, raw]) =>
    clarify.fields.some((f) => f.name === name && (isLeftOpen(f, raw) || 'value' in readField(f, raw))),
  );
  if (!clarify.nlExtract || !answer.trim() || (fits && values.length >= open.length)) return plain;
  const extracted = await extractAnswers(open, answer, call);
  return Object.keys(extracted).length > 0 ? { values: extracted, problems: [] } : plain;
}

function isComplete(form: Form, clarify: Clarify, labelled: FormReply | undefined): boolean {
  return (
    form.problems.length === 0 && (clarify.mode === 'form' || !!labelled || openFields(form, clarify).length === 0)
  );
}

function answerTo(field: Field, { given, suggested, cleared }: Form): Answers[string] | undefined {
  if (cleared?.includes(field.name)) return undefined;
  const own = (answers: Answers) => (Object.hasOwn(answers, field.name) ? answers[field.name] : '');
  return [own(given), own(suggested)].find((value) => value !== '') ?? field.default;
}

function outputOf(form: Form, { fields, output }: Clarify): StepOutput {
  const entries = [...fields, NOTES].map((field) => [field.name, answerTo(field, form)] as const);
  const collected = Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Answers;
  const origin = (name: string): string => (form.given[name] === collected[name] ? 'from user' : 'default');
  const written = {
    json: JSON.stringify(collected),
    text: String(entries[0]?.[1] ?? ''),
    list: Object.entries(collected)
      .map(([name, value]) => `- ${name}: ${value} (${origin(name)})`)
      .join('\n'),
  };
  return { output: written[output], collected };
}

function worded({ any, zh, en }: Clarify['intro'], scope: TemplateScope): string {
  if (scope.inputs.user_language === 'zh') return render(zh ?? any ?? en ?? '', scope).trim();
  return en === undefined ? withoutChineseHalf(render(any ?? zh ?? '', scope).trim()) : render(en, scope).trim();
}

function inUsersLanguage(field: Field, scope: TemplateScope): Field {
  return { ...field, prompt: worded({ any: field.prompt, zh: field.prompt_zh, en: field.prompt_en }, scope) };
}

function questionOf(step: string, clarify: Clarify, form: Form, scope: TemplateScope): Question {
  const intro = worded(clarify.intro, scope);
  const fields = clarify.fields.map((field) => ({ ...inUsersLanguage(field, scope), default: answerTo(field, form) }));
  const current = clarify.mode === 'chat' ? openFields(form, clarify)[0]?.name : undefined;
  const cancelWords = [...clarify.cancelWords, ...clarify.cancelKeywords];
  const text = fillTemplate(`${currentLanguage()}/question.md`, {
    intro: intro || t`Step ${step} needs your answer.`,
    problems: form.problems,
    isChat: current !== undefined,
    fields: fields
      .filter(({ name }) => current === undefined || name === current)
      .map((field) => ({ ...field, expected: expectationOf(field), hasDefault: field.default !== undefined })),
    cancelWord: cancelWords.find((word) => languageOf(word) === scope.inputs.user_language) ?? cancelWords[0],
  });
  const parts =
    fields.length > 0 ? { intro: [intro, ...form.problems].join('\n').trim(), fields, cancelWords } : undefined;
  return { step, text, timeoutSeconds: clarify.timeoutSeconds, form: parts };
}
