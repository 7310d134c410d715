import type { JSX } from 'preact';
import type { Form } from '../../views/runs.js';
import type { ActResult } from '../protocol.js';
import { Action } from './action.js';

type Field = Form['fields'][number];

interface QuestionProps {
  form?: Form;
  /** A button above it gives the usual answer. */
  isAside: boolean;
  answer(text: string): Promise<ActResult>;
}

/** A skill's form, or a question in words. The skill itself checks the answer, and asks again if it must. */
export function Question({ form, isAside, answer }: QuestionProps): JSX.Element {
  if (!form) {
    return (
      <Action label="Answer" isMain={!isAside} run={({ text = '' }) => answer(text)}>
        <label class="wide">
          {isAside ? 'Or tell it what to do instead' : 'Your answer'}
          <textarea name="text" rows={2} required />
        </label>
      </Action>
    );
  }
  // Inputs are named by index, because a field called `elements` or `action` would hide that property of its form.
  const byName = (values: Record<string, string>): object =>
    Object.fromEntries(form.fields.map(({ name }, index) => [name, values[`field${index}`]]));
  return (
    <Action label="Answer" isMain run={(values) => answer(JSON.stringify(byName(values)))}>
      {form.fields.map((field, index) => (
        // biome-ignore lint/a11y/noLabelWithoutControl: `Input` is the control
        <label key={field.name} class={isLong(field) ? 'wide' : undefined}>
          <span>
            {field.prompt || field.name} {!field.required && <span class="quiet">(optional)</span>}
          </span>
          <Input field={field} name={`field${index}`} />
        </label>
      ))}
    </Action>
  );
}

const isLong = ({ type, max_length = Number.POSITIVE_INFINITY }: Field): boolean =>
  type === 'string' && max_length > 100;

function Input({ field, name }: { field: Field; name: string }): JSX.Element {
  const { type, required, min, max } = field;
  const given = typeof field.default === 'boolean' ? (field.default ? 'yes' : 'no') : String(field.default ?? '');
  if (type === 'enum' || type === 'boolean') {
    return (
      <select name={name} required={required}>
        {/* The first is chosen until the person chooses, whatever the board does meanwhile. */}
        {[...new Set([given, ...(type === 'enum' ? field.options : ['yes', 'no'])])].map((option) => (
          <option key={option} value={option}>
            {option || '—'}
          </option>
        ))}
      </select>
    );
  }
  const shared = { name, required, defaultValue: given };
  if (type !== 'string')
    return <input {...shared} type="number" min={min} max={max} step={type === 'integer' ? 1 : 'any'} />;
  const lengths = { minLength: field.min_length, maxLength: field.max_length };
  return isLong(field) ? (
    <textarea {...shared} {...lengths} rows={1} />
  ) : (
    <input {...shared} {...lengths} type="text" />
  );
}
