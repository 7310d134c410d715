import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Planned, Rule } from '../../board/subtask.js';
import { isUrl } from '../../sources/source.js';
import { t } from '../../system/language.js';
import { expandHome } from '../../workspace/paths.js';
import type { PlanSubtask, WrittenFindings } from '../plan-file.js';
import { fillTexts, hasTags, TEXT_KEYS, type Texts, variablesOf, withFlatFields } from './templates.js';

const DEFAULT_MAX = 100;
/** Stands for a finding while the plan is checked. */
const SAMPLE = 'x';

/** A rule as a plan gives it: by names, and with the texts that are still templates. */
export interface WrittenRule extends Omit<Rule, 'template' | 'earlier_runs'> {
  texts: Partial<Pick<Planned, keyof Texts>>;
  /** The subtask's own name may be a template, or go to the one member that does all the work. */
  headName?: string;
}

/** A subtask with only the forms that are known when the plan is made. */
export type FixedSubtask = Omit<PlanSubtask, 'for_each' | 'sources_from' | 'repeat'> & {
  for_each?: Record<string, string[]>;
  sources_from?: string[];
  rule?: WrittenRule;
};

export const isFindings = (value: unknown): value is WrittenFindings =>
  typeof value === 'object' && !Array.isArray(value);

/**
 * Moves what can be known only later into a rule. What is left is a sample member, which is checked like any subtask.
 * `names` are those of the plan's subtasks.
 */
export function withRule(
  { for_each: variables, sources_from: lists, repeat, ...subtask }: PlanSubtask,
  { folder, names }: { folder: string; names: Set<string> },
  report: (problem: string) => void,
): FixedSubtask {
  const entries = Object.entries(variables ?? {});
  const fixed = Object.fromEntries(entries.filter((entry): entry is [string, string[]] => !isFindings(entry[1])));
  // A list's file comes first, as it did before a subtask could be named here.
  const listed = (lists ?? []).map((list) =>
    typeof list === 'string' && names.has(list) && list !== subtask.name && !existsSync(resolve(folder, list))
      ? { from: list }
      : list,
  );
  const files = listed.filter((list) => typeof list === 'string');
  const found = [
    ...entries.flatMap(([variable, values]) => (isFindings(values) ? { variable, ...values } : [])),
    ...listed.filter(isFindings).map((one) => ({ variable: undefined, ...one })),
  ];
  const rest = { ...subtask, sources_from: files.length > 0 ? files : undefined };
  const [first, second] = found;
  if (!first && !repeat) return { ...rest, for_each: variables && fixed };
  if (second) report(t`takes findings from two subtasks. Keep one \`from\`, or add a subtask that gathers both.`);
  if (first && !first.variable && files.length > 0) report(t`sources_from: has a subtask and a file. Keep one kind.`);

  const placeOf = (place: string): string => (isUrl(place) ? place : resolve(folder, expandHome(place)));
  const rule: WrittenRule = {
    texts: {},
    sources: [],
    from: first ? [first.from] : [],
    variable: first?.variable,
    field: first?.field,
    max: first?.max ?? DEFAULT_MAX,
    within: (first?.within ?? []).map(placeOf),
    repeat,
  };
  if (!first?.variable) return { ...rest, for_each: variables && fixed, rule };

  const { variable } = first;
  const flat = withFlatFields(rest, variable);
  const texts = Object.fromEntries(TEXT_KEYS.flatMap((key) => (flat[key] === undefined ? [] : [[key, flat[key]]])));
  for (const [key, value] of Object.entries(rest))
    if (!(key in texts) && key !== 'sources' && hasTags(JSON.stringify(value ?? null).replaceAll('{"', '')))
      report(t`${key}: cannot depend on what is found. Write it without {{ }}.`);
  const values = { ...Object.fromEntries(Object.entries(fixed).map(([name, [value = '']]) => [name, value])) };
  for (const name of [variable, ...variablesOf(flat, variable)]) values[name] = SAMPLE;
  const sample = fillTexts(texts, values, report);
  const sources = (flat.sources ?? []).map(({ source, ...options }) => ({ location: source, ...options }));
  for (const { location } of sources)
    fillTexts({ goal: location }, values, (problem) => report(problem.replace('goal', 'sources')));
  return {
    ...rest,
    ...sample,
    name: subtask.name,
    variables: values,
    write_to: flat.write_to,
    rule: { ...rule, texts, sources, lists: Object.keys(fixed).length > 0 ? fixed : undefined },
  } as FixedSubtask;
}
