import { join, resolve } from 'node:path';
import { isUrl } from '../sources/source.js';
import type { Language } from '../system/text.js';
import { expandHome, shellWords } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import { commandsIn, type Planned, type Rule } from './subtask.js';

const TAG = /\{[{%]/;

/** A rule in words, for the approval and for its head's task file. */
export interface RuleText {
  /** How many subtasks it makes, and from what. */
  extent: string;
  /** Its other bounds, one to a line. */
  bounds: string[];
}

/** `finders` are the subtasks of its `from`. `until` is its criteria in words. */
export function describeRule(
  rule: Rule,
  finders: Pick<Planned, 'name' | 'fields' | 'repo'>[],
  { language, until }: { language: Language; until: string[] },
): RuleText {
  const { template, variable, lists = {} } = rule;
  const values = {
    ...rule,
    ...placesOf(rule, finders[0]?.repo),
    finder: finders.map(({ name }) => name).join(', '),
    findsRecords: finders[0]?.fields !== undefined,
    lists: Object.entries(lists).map(([name, all]) => ({ name, all })),
    goal: variable && !template.fields && asWritten(template.goal, rule),
    input: variable && template.input && asWritten(template.input, rule),
    sources: rule.sources.map(({ location }) => asWritten(location, rule)),
    write_to: template.write_to && asWritten(template.write_to, rule),
    until,
  };
  const [extent = '', ...bounds] = fillTemplate(`${language}/rule.md`, values).split('\n');
  return { extent, bounds };
}

/** A template as the plan has it: `package.version`, which is stored as `package__version`. */
export function asWritten(text: string, { variable }: Pick<Rule, 'variable'> = {}): string {
  if (!variable) return text;
  const stored = new RegExp(String.raw`\b${variable.replace(/\W/g, '')}__(\w+)`, 'g');
  const unspelt = (field: string): string =>
    field.replace(/_(20|2[de]|[4-9][\da-f]{3})_/g, (_all, code) => String.fromCodePoint(Number.parseInt(code, 16)));
  return text.replace(stored, (_all, field) => `${variable}.${unspelt(field)}`);
}

export const commandAsWritten = (argv: string[], rule?: Rule): string =>
  shellWords(argv.map((word) => asWritten(word, rule)));

/** What a finding may name without a question. It must say what `Places` allows. */
function placesOf(
  { template, variable, from, sources, within }: Rule,
  repo: Planned['repo'],
): { folders: string[]; urls: string[]; isPublic: boolean } {
  const isSources = from.length > 0 && !variable;
  const words = [template.command ?? [], ...commandsIn(template.acceptance)].flat();
  const isArgument = variable !== undefined && words.some((word) => TAG.test(word));
  const fences = sources
    .filter(({ location }) => variable && TAG.test(location))
    .map(({ location }) => (location.split(TAG, 1)[0] ?? '').replace(/[^/]*$/, ''));
  const isSite = (fence: string): boolean => isUrl(fence) && URL.canParse(fence);
  const usual = [
    ...(isSources ? [repo ? join(repo.root, repo.folder) : template.cwd] : isArgument ? [template.cwd] : []),
    ...fences
      .filter((fence) => !isUrl(fence))
      .map((fence) => resolve(template.cwd, expandHome(fence.replace(/[^/]*[*?[{].*/s, '')))),
  ];
  const [folders, urls] = [within.filter((place) => !isUrl(place)), within.filter(isUrl)];
  const isOpen = isSources || isArgument || fences.some((fence) => fence === '' || (isUrl(fence) && !isSite(fence)));
  return {
    folders: [...new Set(folders.length > 0 ? folders : usual)],
    urls: [...new Set([...urls, ...fences.filter(isSite)])],
    isPublic: isOpen && urls.length === 0,
  };
}
