import { existsSync } from 'node:fs';
import { isMap, parseDocument } from 'yaml';
import * as z from 'zod';
import { currentEditFile, editFile } from '../board/edit-files.js';
import { templateOf } from '../board/links.js';
import type { Project } from '../board/project.js';
import { type Aliases, aliasProblems } from '../results/aliases.js';
import { checkShape, isRecord } from '../system/documents.js';
import { replaceFile } from '../system/durable.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { readText } from '../system/read.js';
import { ALL_TEXT, parseYamlOfText } from '../system/yaml.js';
import type { Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';

const MAX_BYTES = 16 * 1024 * 1024;

const name = z.string({
  error: () => t`expected a name. Put it in quotation marks if it has ": " or starts with a bracket.`,
});
const names = z.preprocess((value) => [value ?? []].flat().filter(Boolean), z.array(name));
/** By way of a Map, because `z.record` drops a name such as `__proto__`. */
const byName = <T>(value: z.ZodType<T>) =>
  z.preprocess(
    (given) => (isRecord(given) ? new Map(Object.entries(given)) : (given ?? new Map())),
    z.map(z.string(), value, { error: () => t`expected lines such as "Name to show: [another name, a third]"` }),
  );
const aliases = byName(names).transform((groups): Aliases => Object.fromEntries(groups));
const fileSchema = z.strictObject({
  aliases,
  fields: byName(aliases),
  compared: z.strictObject({ items: names, fields: byName(names) }).nullish(),
});

/** What is kept of the items' names, or of one field's values. */
export interface KeptNames {
  aliases: Aliases;
  /** Undefined if a person has written the file without this list. */
  compared?: string[];
}

export interface AliasesFile {
  /** Where it was read from: the project's own file or, until there is one, that of an earlier run. */
  file: string;
  /** With no field, the items' names. */
  of(field?: string): KeptNames;
}

export const aliasesPath = (workspace: Workspace, project: string): string => editFile(workspace, project, 'aliases');

export function readAliases(workspace: Workspace, project: Project): AliasesFile {
  const file = currentEditFile(workspace, project, 'aliases');
  if (!existsSync(file)) return { file, of: () => ({ aliases: {}, compared: [] }) };
  const kept = checkShape(fileSchema, parseYamlOfText(readText(file, MAX_BYTES), file) ?? {}, file);
  // The file may be an earlier run's, which had other fields.
  const fields = new Set([
    ...project.subtasks.flatMap((task) => Object.keys(templateOf(task).fields ?? {})),
    ...(kept.compared?.fields.keys() ?? []),
  ]);
  const problems = [
    ...[...kept.fields.keys()]
      .filter((field) => !fields.has(field))
      .map((field) => t`fields.${field}: the plan has no such field. Correct its name, or remove it.`),
    ...aliasProblems(kept.aliases),
    ...[...kept.fields].flatMap(([field, groups]) => aliasProblems(groups, `fields.${field}`)),
  ];
  if (problems.length > 0) throw InputError.listing(t`${file} needs mending`, problems);
  return {
    file,
    of: (field) =>
      field === undefined
        ? { aliases: kept.aliases, compared: kept.compared?.items }
        : {
            aliases: kept.fields.get(field) ?? {},
            compared: kept.compared ? (kept.compared.fields.get(field) ?? []) : undefined,
          },
  };
}

/** Without `merge_by_meaning` there are only the names that a person has joined in this project. */
export function aliasesInForce(workspace: Workspace, project: Project): AliasesFile | undefined {
  const isUsed = project.merge_by_meaning || existsSync(aliasesPath(workspace, project.name));
  return isUsed ? readAliases(workspace, project) : undefined;
}

/** For the items or one field: the groups that have changed, whole, and all the names that have been compared. */
export interface AliasesChange extends KeptNames {
  field?: string;
  /** The groups that are no more. */
  removed?: string[];
}

/** Writes the project's own file. The rest of it stays as it was, with a person's comments. */
export function writeAliases(workspace: Workspace, project: Project, changes: AliasesChange[]): void {
  const own = aliasesPath(workspace, project.name);
  const from = project.merge_by_meaning ? currentEditFile(workspace, project, 'aliases') : own;
  const text = existsSync(from) ? readText(from, MAX_BYTES) : fillTemplate(`${project.language}/aliases.yaml`, {});
  const document = parseDocument(text, { ...ALL_TEXT, uniqueKeys: false });
  const set = (path: string[], list: string[]): void => {
    if (!isMap(document.contents)) document.contents = document.createNode({}) as never;
    for (let depth = 1; depth < path.length; depth++) {
      const parent = path.slice(0, depth);
      if (!isMap(document.getIn(parent))) document.setIn(parent, document.createNode({}));
    }
    document.setIn(path, document.createNode(list, { flow: path[0] === 'compared' }));
  };
  for (const { field, aliases: groups, compared, removed = [] } of changes) {
    const place = field === undefined ? undefined : ['fields', field];
    for (const shown of removed) document.deleteIn([...(place ?? ['aliases']), shown]);
    for (const [shown, others] of Object.entries(groups)) set([...(place ?? ['aliases']), shown], others);
    if (compared) set(['compared', ...(place ?? ['items'])], compared);
  }
  replaceFile(own, document.toString({ flowCollectionPadding: false, lineWidth: 120 }));
}
