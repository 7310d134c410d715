import * as z from 'zod';
import { planSchema } from './plan-file.js';

type Node = Record<string, unknown>;

/**
 * The JSON Schema of a plan file, for editors. zod describes what a key becomes, so the short forms that it may be
 * written in are added from each one's `orElse`.
 */
export function planJsonSchema(): object {
  const described = z.toJSONSchema(planSchema, { target: 'draft-7', io: 'output' });
  return JSON.parse(JSON.stringify({ title: 'An openclaw-tasks plan', ...described }), (key, value) => {
    // A key is text, however it is written.
    if (key === 'propertyNames') return undefined;
    // zod requires a key that has a default, because it is always there once parsed.
    if (value?.properties && value.required)
      value.required = value.required.filter((name: string) => value.properties[name].default === undefined);
    if (value?.unlessVerifier) return withOptionalKey(value);
    return value?.orElse ? withShortForm(value) : value;
  });
}

function withOptionalKey({ unlessVerifier: key, required, ...rest }: Node): Node {
  const always = (required as string[]).filter((name) => name !== key);
  return { ...rest, required: always, anyOf: [{ required: [key] }, { required: ['verify'] }] };
}

function withShortForm({ orElse, description, default: usual, ...full }: Node): Node {
  return { description, default: usual, anyOf: [full, orElse === 'one' ? full.items : orElse] };
}
