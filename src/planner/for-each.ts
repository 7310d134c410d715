import type { Planned } from '../board/subtask.js';
import { t } from '../system/language.js';
import { renderTemplate, TemplateError } from '../template/template.js';
import { MAX_PLAN_BYTES, MAX_SUBTASKS } from './plan-file.js';
import type { FixedSubtask } from './rules/written-rule.js';

const MAX_LINKS = 500_000;
const VARIABLE = /^[A-Za-z]\w*$/;
/** Names that templates already define. */
const RESERVED = 'source input inputs outputs item index with baseDir loop true false none True False None'.split(' ');

type Variables = Record<string, string>;
export type ExpandedSubtask = Omit<FixedSubtask, 'for_each'> & { variables?: Variables };

export interface Expansion {
  subtask: ExpandedSubtask;
  /** Where it stands in the plan as written, for messages. */
  label: string;
}

/** One subtask for each combination of a `for_each`'s values. If there are problems, the expansions are of no use. */
export function expandForEach(
  written: FixedSubtask[],
  existing: Planned[] = [],
): { expansions: Expansion[]; problems: string[] } {
  const problems = new Set(written.flatMap(variableProblems));
  const excess = problems.size === 0 && excessOf(written);
  if (excess) problems.add(t`for_each: ${excess} Use fewer values, or split the project.`);
  if (problems.size > 0) return { expansions: [], problems: [...problems] };

  const families = new Map<string, ExpandedSubtask[]>();
  const plain = new Set(written.filter((subtask) => !subtask.for_each).map(({ name }) => name));
  const expansions = written.flatMap(({ for_each: lists, ...subtask }, index): Expansion[] => {
    const label = labelOf(subtask, index);
    if (!lists) return [{ subtask, label }];
    const report = (problem: string): void => void problems.add(`${label} ${problem}`);
    const members = combinations(lists).map((variables) => fillIn(subtask, variables, report));
    if (families.has(subtask.name) || plain.has(subtask.name))
      report(t`name: "${subtask.name}" is used twice. Rename one.`);
    families.set(subtask.name, members);
    return members.map((member) => ({ subtask: member, label }));
  });
  if (problems.size === 0) link(expansions, new Map([...familiesIn(existing, plain), ...families]), problems);
  return { expansions, problems: [...problems] };
}

type Member = Pick<ExpandedSubtask, 'name' | 'variables'>;

/** The `for_each` lists of a project, which show in their subtasks' names. A subtask of that very name comes first. */
function familiesIn(existing: Planned[], plain: Set<string>): Map<string, Member[]> {
  const families = new Map<string, Member[]>();
  for (const { name, family, rule, variables = rule?.template.variables } of existing) {
    const ending = variables && !family && !rule?.variable ? `-${Object.values(variables).join('-')}` : undefined;
    const stem = ending && name.endsWith(ending) && name.slice(0, -ending.length);
    if (stem && !families.get(stem)?.push({ name, variables })) families.set(stem, [{ name, variables }]);
  }
  for (const name of [...plain, ...existing.map((one) => one.name)]) families.delete(name);
  return families;
}

export const labelOf = ({ name }: { name: string }, index: number): string => `subtasks[${index}] (${name})`;

function variableProblems(subtask: FixedSubtask, index: number): string[] {
  const lists = Object.entries(subtask.for_each ?? {});
  const { variable, lists: beside = {} } = subtask.rule ?? {};
  const ofRule = [...(variable ? [[variable, ['found']] as const] : []), ...Object.entries(beside)];
  const problems = [...lists, ...ofRule].flatMap(([name, values]) => {
    if (!VARIABLE.test(name)) return t`"${name}" cannot be a variable. Use letters, digits and _, as in lang.`;
    if (RESERVED.includes(name)) return t`"${name}" means something else in templates. Choose another name.`;
    if (values.length === 0) return t`${name} has no values. List some.`;
    return new Set(values).size < values.length ? t`${name} has a value twice. Remove one.` : [];
  });
  if (subtask.for_each && lists.length === 0) problems.push(t`has no variables. Write it as {lang: [ja, de]}.`);
  return problems.map((problem) => t`${labelOf(subtask, index)} for_each: ${problem}`);
}

/** Checks the limits by arithmetic, before any subtask is created. */
function excessOf(written: FixedSubtask[]): string | undefined {
  let [count, size] = [0, 0];
  for (const { for_each: lists, ...subtask } of written) {
    const copies = Object.values(lists ?? {}).reduce((product, values) => product * values.length, 1);
    count += copies;
    if (lists) size += copies * JSON.stringify(subtask).length;
  }
  if (count > MAX_SUBTASKS) return t`it makes ${count} subtasks, and the limit is ${MAX_SUBTASKS}.`;
  return size > MAX_PLAN_BYTES ? t`it makes a plan of ${size} bytes, and the limit is ${MAX_PLAN_BYTES}.` : undefined;
}

/** The first variable changes slowest. */
export function combinations(lists: Record<string, string[]>): Variables[] {
  return Object.entries(lists).reduce<Variables[]>(
    (made, [name, values]) => made.flatMap((earlier) => values.map((value) => ({ ...earlier, [name]: value }))),
    [{}],
  );
}

/** Renders every field but `write_to`, which is rendered later for each source. */
function fillIn(subtask: ExpandedSubtask, variables: Variables, report: (problem: string) => void): ExpandedSubtask {
  function fill<Value>(value: Value, field: string): Value {
    if (Array.isArray(value)) return value.map((entry) => fill(entry, field)) as Value;
    if (typeof value === 'object' && value !== null)
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, fill(inner, field || key)])) as Value;
    if (typeof value !== 'string' || !/\{[{%]/.test(value) || field === 'write_to') return value;
    try {
      const text = renderTemplate(value, variables);
      if (!text.trim() && field !== 'command') report(t`${field}: comes out empty. Mend the template.`);
      return text as Value;
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      report(t`${field}: ${error.message}. Its variables are ${Object.keys(variables).join(', ')}.`);
      return value;
    }
  }
  const filled = fill(subtask, '');
  const name = filled.name === subtask.name ? [subtask.name, ...Object.values(variables)].join('-') : filled.name;
  return { ...filled, name, variables };
}

/** A dependency on a `for_each` is on all of its subtasks that agree with the dependant in the variables that both have. */
function link(expansions: Expansion[], families: Map<string, Member[]>, problems: Set<string>): void {
  const indexes = new Map<string, Map<string, string[]>>();
  function matching(family: string, members: Member[], own: Variables): string[] {
    const shared = Object.keys(members[0]?.variables ?? {}).filter((name) => Object.hasOwn(own, name));
    const keyOf = (variables: Variables = {}): string => JSON.stringify(shared.map((name) => variables[name]));
    const id = JSON.stringify([family, shared]);
    const index = indexes.get(id) ?? new Map<string, string[]>();
    for (const { name, variables } of indexes.has(id) ? [] : members)
      if (!index.get(keyOf(variables))?.push(name)) index.set(keyOf(variables), [name]);
    indexes.set(id, index);
    return index.get(keyOf(own)) ?? [];
  }

  let links = 0;
  for (const { subtask, label } of families.size > 0 ? expansions : []) {
    const linked = (name: string): string[] => {
      const members = families.get(name);
      const names = members ? matching(name, members, subtask.rule?.variable ? {} : (subtask.variables ?? {})) : [name];
      if (names.length === 0)
        problems.add(t`${label} depends_on: "${name}" has no subtask with the values of ${subtask.name}. Add them.`);
      links += names.length;
      return links > MAX_LINKS ? [] : names;
    };
    subtask.depends_on &&= subtask.depends_on.flatMap(linked);
    subtask.verify &&= subtask.verify.flatMap(linked);
    subtask.rule &&= { ...subtask.rule, from: subtask.rule.from.flatMap(linked) };
  }
  if (links > MAX_LINKS)
    problems.add(t`depends_on: for_each makes ${links} links, and the limit is ${MAX_LINKS}. Use fewer values.`);
}
