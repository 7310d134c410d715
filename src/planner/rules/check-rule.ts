import { commandsIn } from '../../board/subtask.js';
import { isUrl } from '../../sources/source.js';
import { t } from '../../system/language.js';
import type { ExpandedSubtask } from '../for-each.js';
import { commandProblem, commandsOf } from './programs.js';
import { variableFor, variablesOf } from './templates.js';

type Finder = Pick<ExpandedSubtask, 'name' | 'fields' | 'each' | 'delivery' | 'verify'> & { rule?: unknown };

/** What is wrong with a subtask's rule, given the subtasks that it takes its findings from. */
export function ruleProblems({ rule, write_to, delivery }: ExpandedSubtask, finders: Finder[]): string[] {
  if (!rule) return [];
  const { variable, field, repeat, texts, sources, within } = rule;
  const [finder, second] = finders;
  const isChecked = repeat && finder;
  const problems = [
    ...commandsOf(texts).map((argv) => commandProblem(argv)?.replace(/^/, 'command: ')),
    ...within.map((place) => isUrl(place) && !URL.canParse(place) && t`within: "${place}" is not a valid URL.`),
    isChecked &&
      (second || finder.rule || finder.verify) &&
      t`repeat: runs ${finder.name} again, so \`from\` must name one plain subtask.`,
    repeat &&
      (delivery || finder?.delivery) &&
      t`repeat: would send a delivery again. Put that in a subtask that follows.`,
    repeat &&
      finder &&
      write_to &&
      repeat.until !== 'nothing_new' &&
      t`write_to: each round would write the same files. Remove it.`,
    typeof repeat?.until === 'object' &&
      repeat.until.length === 0 &&
      t`repeat until: is empty. Name a criterion, or nothing_new.`,
    typeof repeat?.until === 'object' &&
      commandsIn(repeat.until)
        .flat()
        .some((word) => word.includes('{{')) &&
      t`repeat until: is checked once for a whole round, so it has no variables.`,
  ];
  // A table's columns are known only once it is read.
  if (finder && !finder.rule && !finder.verify && finder.each !== 'row') {
    const known = finder.fields ? Object.keys(finder.fields) : ['name', 'note'];
    const usable = known.map((name) => variableFor(variable ?? '', name));
    const used = [
      ...(variable ? variablesOf([texts, sources], variable) : []),
      ...(field ? [variableFor(variable ?? '', field)] : []),
    ];
    for (const name of used.filter((one) => !usable.includes(one)))
      problems.push(
        t`for_each: what ${finder.name} finds has no "${name.slice(name.indexOf('__') + 2)}". It has ${known.join(', ')}.`,
      );
  }
  return problems.filter((problem): problem is string => typeof problem === 'string');
}
