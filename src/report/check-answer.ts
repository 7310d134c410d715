import type { QueryResult } from '../results/query.js';
import { fold } from '../system/text.js';
import { describeRows } from '../tools/query-tool.js';
import { checkSynthesis } from './cited-synthesis.js';
import type { Findings } from './findings.js';
import { FLAGS } from './marks.js';
import { flagNumbers, numbersHeld, numbersIn } from './numbers.js';
import { passagesOf, sourceName } from './passages.js';

/** What a model had besides the data. */
interface Grounds {
  /** The user's own words. */
  asked: string[];
  facts: string;
  queries: QueryResult[];
}

/** A model's answer with a flag on each claim, quotation and number that rests on nothing. */
export function checkAnswer(written: string, findings: Findings, grounds: Grounds): { text: string; flags: number } {
  const { citations, language } = findings;
  const { asked, facts, queries } = grounds;
  const computed = [facts, ...queries.map(describeRows)];
  const sources = [...new Set(citations?.references.map(({ source }) => sourceName(findings, source)))];
  const values = queries.flatMap(({ rows }) => rows.flat().filter((cell) => typeof cell === 'string'));
  // A count rests on no one source, and a source's name says as much as its number.
  const isGrounded = (sentence: string): boolean =>
    statesOneOf(sentence, computed) || [...sources, ...values].some((name) => mentions(sentence, name));
  const cited = citations?.references.length
    ? checkSynthesis(written, { ...findings, citations }, { asked, isGrounded })
    : { text: written, flags: 0 };
  function* known(): Generator<string> {
    yield* [...asked, ...computed, ...sources];
    // Without the labels, whose ranks and row numbers would vouch for any small number.
    for (const { text } of passagesOf(findings)) yield text;
  }
  const { text, flags } = flagNumbers(cited.text, known(), FLAGS[language].uncomputed);
  return { text, flags: cited.flags + flags };
}

/** The counts of which a text gives a number, with its value or its field. */
export function countsUsedBy(text: string, counts: QueryResult[]): QueryResult[] {
  return counts.filter(({ columns: [field], rows }) =>
    rows.some(
      ([value, ...amounts]) =>
        [value, field].some((name) => mentions(text, String(name))) && statesOneOf(text, [amounts.join(' ')]),
    ),
  );
}

function statesOneOf(text: string, computed: string[]): boolean {
  const stated = numbersIn(text).map(({ value }) => value);
  return numbersHeld(stated, computed).size > 0;
}

/** At the start of a word, so that `bugs` mentions `bug` and `debug` does not. */
function mentions(text: string, name: string): boolean {
  const plain = (words: string): string =>
    ` ${fold(words)
      .replace(/[^a-z\d\P{ASCII}]+|\p{P}+/gu, ' ')
      .trim()}`.replace(/(?=\p{sc=Han})(?<! )/gu, ' ');
  return /\p{L}/u.test(name) && plain(text).includes(plain(name));
}
