import type { Aliases } from './aliases.js';
import { likeness, type Name } from './likely-matches.js';
import { itemKey } from './names.js';

/** A larger group is more often a topic than one thing. */
const TRUSTED_SIZE = 5;
/** `Default timeout` and `Default encoding` stay below this. */
const ALIKE = 0.6;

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

/** Two names that a model says are the same. */
export type Pair = [string, string];

/**
 * The merges to make from a model's pairs. Only a new name moves, into an old name of its group or else the most
 * frequent, so what a person has parted stays apart. In a doubtful group only names that are spelt alike merge.
 */
export function acceptedMerges(batch: Name[], pairs: Pair[]): Aliases {
  const merges = new Map<string, string[]>();
  for (const links of linkedGroups(batch, pairs)) {
    const group = [...new Set(links.flat())].sort(byStanding);
    const isDoubtful = group.length > TRUSTED_SIZE || new Set(group.map(marksOf)).size > 1 || isChain(group, links);
    const heads: Name[] = [];
    for (const one of group) {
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

/** The pairs of names that are in the batch, with those that share a name together. */
function linkedGroups(batch: Name[], pairs: Pair[]): Name[][][] {
  const known = new Map(batch.map((name) => [itemKey(name.name), name]));
  let groups: Name[][][] = [];
  for (const pair of pairs) {
    const link = [...new Set(pair.flatMap((name) => known.get(itemKey(name)) ?? []))];
    if (link.length < 2) continue;
    const joined = groups.filter((links) => links.flat().some((name) => link.includes(name)));
    groups = [...groups.filter((links) => !joined.includes(links)), [...joined.flat(), link]];
  }
  return groups;
}

/** A weak model pairs each name with the next. In a real group, one name stands first or second beside all the rest. */
function isChain(group: Name[], links: Name[][]): boolean {
  const reach = (hub: Name, side: number): number => new Set(links.filter((link) => link[side] === hub).flat()).size;
  return !group.some((hub) => [0, 1].some((side) => reach(hub, side) === group.length));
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
