import { posix } from 'node:path';
import * as z from 'zod';
import { checkShape, tidyKeys } from '../../system/documents.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { oneLine } from '../../system/text.js';
import { namer } from '../names.js';
import { shortName } from '../rule-split.js';

const MAX_PARTS = 12;

const text = z.string().trim().min(1);
const partSchema = z.object({
  name: text,
  goal: text,
  files: z.array(text).default([]),
  depends_on: z.array(text).default([]),
});
const splitSchema = z.object({ subtasks: z.array(z.preprocess(tidyKeys, partSchema)).min(1).max(MAX_PARTS) });

/** One subagent's share of a change. `files` are files and folders. */
export type Part = z.infer<typeof partSchema>;

const strings = { type: 'array', items: { type: 'string' } };
const objectOf = (properties: object): Record<string, unknown> => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
export const CODE_SPLIT_SCHEMA = objectOf({
  subtasks: {
    type: 'array',
    items: objectOf({ name: { type: 'string' }, goal: { type: 'string' }, files: strings, depends_on: strings }),
  },
});

/**
 * A model's split, with the parts that share a file joined. In two parts such a file would conflict, or the first part
 * would leave it half changed and fail the check.
 */
export function partsOf(json: unknown): Part[] {
  const { subtasks } = checkShape(splitSchema, Array.isArray(json) ? { subtasks: json } : json, t`The plan`);
  // A small model lists the files that a part needs, which stand for the parts that change them.
  const meantBy = (needed: string): string[] =>
    subtasks.filter(({ name, files }) => name === needed || files.includes(needed)).map(({ name }) => name);
  let parts = subtasks.map((part) => ({
    ...part,
    files: [...new Set(part.files.map(tidyPath))],
    depends_on: [...new Set(part.depends_on.flatMap(meantBy))].filter((name) => name !== part.name),
  }));
  for (let pair = pairToJoin(parts); pair; pair = pairToJoin(parts)) parts = joined(parts, ...pair);
  return withShortNames(parts);
}

/** A name becomes a branch, a folder and a word that a person types, and a model may have written a sentence. */
function withShortNames(parts: Part[]): Part[] {
  const free = namer([]);
  const names = new Map(parts.map(({ name }) => [name, free(shortName(name), '')]));
  const short = (name: string): string => names.get(name) as string;
  return parts.map((part) => ({ ...part, name: short(part.name), depends_on: part.depends_on.map(short) }));
}

/** A glob stands for the folder that it starts from, and `.` for everything. */
function tidyPath(file: string): string {
  const path = posix.normalize(
    oneLine(file)
      .replaceAll('\\', '/')
      .replace(/[^/]*\*.*/, '') || '.',
  );
  if (posix.isAbsolute(path) || /^\.\.(\/|$)/.test(path))
    throw new InputError(t`files: "${file}" is outside the repository. Give paths as the list of files has them.`);
  return path.replace(/\/$/, '');
}

function pairToJoin(parts: Part[]): [Part, Part] | undefined {
  const holds = (folder: string, path: string): boolean => folder === '.' || `${path}/`.startsWith(`${folder}/`);
  // A part that names no file could change any.
  const reach = ({ files }: Part): string[] => (files.length > 0 ? files : ['.']);
  const overlap = (a: Part, b: Part): boolean => reach(a).some((x) => reach(b).some((y) => holds(x, y) || holds(y, x)));
  const pairs = parts.flatMap((a, index) => parts.slice(index + 1).map((b): [Part, Part] => [a, b]));
  // Joining two parts closes a cycle through any part that stood between them.
  return pairs.find(([a, b]) => a.name === b.name || overlap(a, b) || (follows(parts, a, b) && follows(parts, b, a)));
}

function follows(parts: Part[], later: Part, earlier: Part): boolean {
  const before = new Set(later.depends_on);
  for (const name of before)
    for (const next of parts.find((part) => part.name === name)?.depends_on ?? []) before.add(next);
  return before.has(earlier.name);
}

function joined(parts: Part[], first: Part, second: Part): Part[] {
  const both = {
    name: first.name,
    goal: `${first.goal}\n${second.goal}`,
    files: first.files.length > 0 && second.files.length > 0 ? [...new Set([...first.files, ...second.files])] : [],
    depends_on: [...first.depends_on, ...second.depends_on],
  };
  return parts
    .flatMap((part) => (part === second ? [] : part === first ? both : part))
    .map((part) => {
      const renamed = part.depends_on.map((name) => (name === second.name ? first.name : name));
      return { ...part, depends_on: [...new Set(renamed)].filter((name) => name !== part.name) };
    });
}
