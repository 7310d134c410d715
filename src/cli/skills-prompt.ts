import { confirm, isCancel, log, multiline, select, text } from '@clack/prompts';
import type { Paused } from '../operations/skills/run-skill.js';
import { expectationOf, type Field, type FieldValue, isLeftOpen, readField } from '../skills/clarify.js';
import { t } from '../system/language.js';
import { printable } from './action.js';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

type Terminal = Pick<Parameters<typeof text>[0], 'input' | 'output' | 'signal'>;

/** The person's reply, or undefined if they press Ctrl-C or the deadline passes. */
export async function askOnTerminal(pause: Paused, streams: Terminal = {}): Promise<string | undefined> {
  // A timer may fire a moment early, and the deadline must have passed by then.
  const waitMs = pause.deadline ? Math.max(0, Date.parse(pause.deadline) - Date.now()) + 50 : Infinity;
  const signal = waitMs < LONGEST_TIMER_MS ? AbortSignal.timeout(waitMs) : undefined;
  const terminal = { output: process.stderr, signal, ...streams };
  const heading = pause.form?.intro ?? pause.question;
  if (heading) log.info(printable(heading), terminal);
  if (!pause.form) {
    const reply = await multiline({ ...terminal, message: t`Your answer (Enter twice to send)` });
    return isCancel(reply) ? undefined : (reply ?? '');
  }

  const answers: Record<string, FieldValue> = {};
  for (const field of pause.form.fields) {
    const value = await askField(field, pause.form.cancelWords, terminal);
    if (typeof value === 'symbol') return undefined;
    if (field.type !== 'enum' && isAmong(value, pause.form.cancelWords)) return String(value);
    answers[field.name] = value ?? '';
  }
  return JSON.stringify(answers);
}

function askField(field: Field, cancelWords: string[], terminal: Terminal): Promise<FieldValue | symbol> {
  const message = printable(field.prompt || field.name);
  const mayBeBlank = !field.required || field.default !== undefined;
  if (field.type === 'boolean')
    return confirm({ ...terminal, message, active: t`Yes`, inactive: t`No`, initialValue: field.default === true });
  if (field.type === 'enum') {
    const options = field.options.map((value) => ({ value, label: printable(value) }));
    // A choice may grant consent, so without a default a bare Enter must choose nothing.
    if (field.default === undefined) options.unshift({ value: '', label: t`(no answer)` });
    return select({ ...terminal, message, options, initialValue: String(field.default ?? '') });
  }
  return text({
    ...terminal,
    message: `${message} (${expectationOf(field)})`,
    placeholder: field.default === undefined ? undefined : printable(String(field.default)),
    validate(typed = '') {
      if (!typed.trim()) return mayBeBlank ? undefined : t`An answer is needed.`;
      if (isLeftOpen(field, typed)) return undefined;
      const reading = readField(field, typed);
      return 'problem' in reading && !isAmong(typed, cancelWords) ? reading.problem : undefined;
    },
  });
}

function isAmong(value: FieldValue, words: string[]): boolean {
  return words.some((word) => word.toLowerCase() === String(value).trim().toLowerCase());
}
