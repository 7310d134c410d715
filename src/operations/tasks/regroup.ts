import { templateOf } from '../../board/links.js';
import { findProject } from '../../board/lookup.js';
import type { Project } from '../../board/project.js';
import { aliasesInForce, type KeptNames, writeAliases } from '../../report/aliases-file.js';
import { meaningsOf, namedFields } from '../../results/aliases.js';
import { itemKey } from '../../results/names.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { Workspace } from '../../workspace/paths.js';

/** A name among the items or, with `field`, among that field's values. */
export interface NameIn {
  project: string;
  field?: string;
  name: string;
}

/** From now on `name`, with its other names, counts as `into`. */
export function joinNames(workspace: Workspace, { into, ...asked }: NameIn & { into: string }): void {
  const { field, name } = asked;
  const { project, kept } = namesFor(workspace, asked);
  const shown = meaningsOf(kept.aliases).get(itemKey(into)) ?? into;
  if (!itemKey(name) || !itemKey(into) || isSame(name, into) || isSame(name, shown))
    throw new InputError(t`Choose two different names.`);
  const groups = new Map(Object.entries(kept.aliases));
  const removed = [...groups.keys()].filter((one) => isSame(one, name));
  const others = [...(groups.get(shown) ?? []).filter((one) => !isSame(one, name)), name];
  const aliases = { ...without(kept, name), [shown]: [...others, ...removed.flatMap((one) => groups.get(one) ?? [])] };
  writeAliases(workspace, project, [{ field, aliases, removed }]);
}

/** From now on `name` counts by itself, and no model is asked about it again. */
export function splitName(workspace: Workspace, asked: NameIn): void {
  const { field, name } = asked;
  const { project, kept } = namesFor(workspace, asked);
  const aliases = without(kept, name);
  if (Object.keys(aliases).length === 0) throw new InputError(t`"${name}" is not merged into another name.`);
  const compared =
    project.merge_by_meaning && kept.compared ? [...new Set([...kept.compared, name])].sort() : undefined;
  writeAliases(workspace, project, [{ field, aliases, compared }]);
}

function namesFor(workspace: Workspace, { field, name, ...asked }: NameIn): { project: Project; kept: KeptNames } {
  const project = findProject(workspace, asked.project);
  const named = project.subtasks
    .map(templateOf)
    .flatMap(({ fields = {}, count_by }) => namedFields({ fields, count_by }));
  if (field !== undefined && !named.includes(field))
    throw new InputError(t`${field} is not a counted field of free text, so its values are not merged.`);
  if (meaningsOf(project.aliases).has(itemKey(name)))
    throw new InputError(t`"${name}" is among the plan's own aliases, which win. Change it there.`);
  return { project, kept: aliasesInForce(workspace, project)?.of(field) ?? { aliases: {} } };
}

/** The groups that list a name, without it. */
function without({ aliases }: KeptNames, name: string): KeptNames['aliases'] {
  return Object.fromEntries(
    Object.entries(aliases)
      .filter(([shown, others]) => !isSame(shown, name) && others.some((one) => isSame(one, name)))
      .map(([shown, others]) => [shown, others.filter((one) => !isSame(one, name))]),
  );
}

const isSame = (a: string, b: string): boolean => itemKey(a) === itemKey(b);
