import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Form } from '../../views/form.js';
import type { ActResult } from '../protocol.js';
import { Action } from './action.js';
import { words } from './words/needs.js';

type Field = Form['fields'][number];

interface QuestionProps {
  /** Tells this question from every other. */
  id: string;
  answer(text: string): Promise<ActResult>;
}

/** A question in words. It is aside if a button above it gives the usual answer. */
export function Question({ id, isAside, answer }: QuestionProps & { isAside: boolean }): JSX.Element {
  return (
    <Action label={words.answer} isMain={!isAside} draft={id} run={({ text = '' }) => answer(text)}>
      <label class="wide">
        {isAside ? words.orTell : words.yourAnswer}
        <textarea name="text" rows={2} required />
      </label>
    </Action>
  );
}

/** A skill's form. What is wrong with a value is shown at its field. */
export function SkillForm({ id, form, answer }: QuestionProps & { form: Form }): JSX.Element {
  const [problems, setProblems] = useState(new Map(form.problems));
  const send = async (values: Record<string, string>): Promise<ActResult> => {
    // An empty string would stand for the default.
    const byName = form.fields.map(({ name }, index) => [name, values[inputName(index)]?.trim() || null]);
    const outcome = await answer(JSON.stringify(Object.fromEntries(byName)));
    setProblems(new Map(outcome.problems));
    return outcome;
  };
  return (
    <Action label={words.answer} isMain draft={id} run={send}>
      {form.fields.map((field, index) => (
        // biome-ignore lint/a11y/noLabelWithoutControl: `Input` is the control
        <label key={field.name} class={isLong(field) ? 'wide' : undefined}>
          <span>
            {field.prompt || field.name} {!field.required && <span class="quiet">{words.optional}</span>}
          </span>
          {problems.has(field.name) && (
            <span class="error sentence" role="alert">
              {problems.get(field.name)}
            </span>
          )}
          <Input field={field} name={inputName(index)} isWrong={problems.has(field.name)} />
        </label>
      ))}
    </Action>
  );
}

/** By index, because a field called `elements` or `action` would hide that property of its form. */
const inputName = (index: number): string => `field${index}`;

const isLong = ({ type, max_length = Number.POSITIVE_INFINITY }: Field): boolean =>
  type === 'string' && max_length > 100;

function Input({ field, name, isWrong }: { field: Field; name: string; isWrong: boolean }): JSX.Element {
  const { type, required, min, max } = field;
  const given = typeof field.default === 'boolean' ? (field.default ? 'yes' : 'no') : String(field.default ?? '');
  const shared = { name, required, 'aria-invalid': isWrong };
  if (type === 'enum' || type === 'boolean') {
    const options = [given, ...(type === 'enum' ? field.options : ['yes', 'no']), ...(required ? [] : [''])];
    return (
      <select {...shared}>
        {/* The first is chosen until the person chooses, whatever the board does meanwhile. */}
        {[...new Set(options)].map((option) => (
          <option key={option} value={option}>
            {(type === 'boolean' ? words.booleans[option] : option) || '—'}
          </option>
        ))}
      </select>
    );
  }
  if (type !== 'string') {
    const step = type === 'integer' ? 1 : 'any';
    return <input {...shared} defaultValue={given} type="number" min={min} max={max} step={step} />;
  }
  const text = { ...shared, defaultValue: given, minLength: field.min_length, maxLength: field.max_length };
  return isLong(field) ? <textarea {...text} rows={1} /> : <input {...text} type="text" />;
}
