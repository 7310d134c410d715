import type { Aliases } from './aliases.js';
import { likeness, type Name } from './likely-matches.js';
import { itemKey } from './names.js';

/** A larger group is more often a topic than one thing. */
const TRUSTED_SIZE = 5;
const ALIKE = 0.5;

const NUMBER_WORDS = [
  'one two three four five six seven eight nine ten',
  'first second third fourth fifth sixth seventh eighth ninth tenth',
  '- ii iii iv - vi vii viii ix',
  '第一 第二 第三 第四 第五 第六 第七 第八 第九 第十',
].map((words) => words.split(' '));
const NUMBER_WORD = new RegExp(
  NUMBER_WORDS.flat()
    .filter((word) => word !== '-')
    .map((word) => (/^\w/.test(word) ? `\\b${word}\\b` : word))
    .join('|'),
  'gi',
);
/** An address, a number, a word with a sign (`C++`, `A*`), or a lone capital that is not an opening `A` or `I`. */
const MARK =
  /https?:\/\/\S+|(?:(?<!\S)-)?\d+(?:\.\d+)*|(?<![A-Za-z])[A-Za-z]+[+#*]+|(?<!\S)(?!^[AI] )[A-Z](?![^\s,/])/g;

/**
 * The merges to make from the groups that a model proposed for a batch. Only a new name moves, and only once, into an
 * old name of its group or else the most frequent. So groups never chain, and what a person has parted stays apart.
 */
export function acceptedMerges(batch: Name[], groups: string[][]): Aliases {
  const unused = new Map(batch.map((name) => [itemKey(name.name), name]));
  const merges = new Map<string, string[]>();
  for (const proposed of groups) {
    const group = [...new Set(proposed.flatMap((name) => unused.get(itemKey(name)) ?? []))].sort(byStanding);
    if (group.length < 2) continue;
    const isDoubtful = group.length > TRUSTED_SIZE || new Set(group.map(marksOf)).size > 1;
    const heads: Name[] = [];
    for (const one of group) {
      unused.delete(itemKey(one.name));
      const [head] = heads
        .map((other) => ({ name: other.name, marks: marksOf(other), score: likeness(one.name, other.name) }))
        .filter(({ marks, score }) => one.isNew && marks === marksOf(one) && (!isDoubtful || score >= ALIKE))
        .sort((a, b) => b.score - a.score);
      if (head) merges.set(head.name, [...(merges.get(head.name) ?? []), one.name]);
      else heads.push(one);
    }
  }
  return Object.fromEntries(merges);
}

function byStanding(a: Name, b: Name): number {
  const order = Number(a.isNew) - Number(b.isNew) || b.count - a.count || a.name.length - b.name.length;
  return order || (a.name < b.name ? -1 : 1);
}

/** What two names must share to be one thing, whatever a model says. */
function marksOf({ name }: Name): string {
  const digitsOf = (word: string): string =>
    ` ${Math.max(...NUMBER_WORDS.map((words) => words.indexOf(word.toLowerCase()))) + 1} `;
  const marks = name.normalize('NFKC').replace(NUMBER_WORD, digitsOf).match(MARK) ?? [];
  return marks.map((mark) => mark.toLowerCase().replace(/(?:\.0)+$/, '')).join(' ');
}
