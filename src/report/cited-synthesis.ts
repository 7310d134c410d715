import { readStanding } from '../board/claims.js';
import { mapBlocks } from '../results/blocks.js';
import { Quotable } from '../results/quotable.js';
import { quotationsIn } from '../results/quotations.js';
import { cellOf, cellText } from '../results/table.js';
import { LIST_MARKER } from '../system/markdown.js';
import { fold, oneLine } from '../system/text.js';
import type { Citations } from './citations.js';
import { isClaim, sentencesOf } from './claims.js';
import type { Findings } from './findings.js';
import { atEnd, FLAGS, withFlags, withNumbers, withoutNumbers } from './marks.js';

const ONE_MARK = String.raw`[[［【]\^?\p{Nd}+(?:\s*[-–,，、;]\s*\^?\p{Nd}+)*(?:, …)?[\]］】](?:\([^()\s]*\))?`;
/** As models write them: `[1]`, `[1, 4]`, `[1][4]`, `[2-3]`, `[^1]`, `【1】`. Code is matched only to be stepped over. */
const MARKS = new RegExp(`\`[^\`\\n]*\`|[ \\t]?${ONE_MARK}(?:,? ?${ONE_MARK})*`, 'gu');
const YEARS = /`[^`\n]*`|\[(?:1[5-9]|20)\d\d(?:[-–,] ?\d{2,4})*\]/g;
const BRACKETS = /`[^`\n]*`|\[([^[\]]+)\]/g;
const REST_OF_SENTENCE = /^.*?(?:[.!?](?=\s)|[。！？]|$)/s;
/** A first line with a checked reference and a colon at its end, and nothing after it but what is nested. */
const CITED_LEAD = /^(?=.* \[\d+(?:, \d+)*\]).*[:：]\**[ \t]*(?:\n(?:[ \t].*)?)*$/;
const LIST_TITLE = /^[#*\s]*(?:sources?|references?|citations?|(?:参考|资料)?来源|参考(?:资料|文献))[*:：\s]*$/i;
const LIST_ENTRY = new RegExp(String.raw`^\s*${LIST_MARKER}?${ONE_MARK}|^\s*(?=\d)${LIST_MARKER}.*https?://`, 'u');
/** Markdown would hide this line, and turn each of our numbers into a link to wherever it says. */
const DEFINITION = /^ {0,3}\[\^?\d+\]:/;

/**
 * A model's text with only the references that exist. A claim that is left with none is flagged, and so is
 * a quotation that is not part of one which was found in its source. `flags` counts both.
 * `asked` are the user's own words, and `isGrounded` tells the sentences that show what they rest on in another way.
 */
export function checkSynthesis(
  text: string,
  findings: Findings & { citations: Citations },
  { asked, isGrounded }: { asked: string[]; isGrounded(sentence: string): boolean },
): { text: string; flags: number } {
  const { citations, shares } = findings;
  const { uncited, unconfirmed } = FLAGS[citations.language];
  const confirmed = confirmedQuotations(text, findings, asked);
  const names = new Set(
    shares.filter(({ hasUncited, subtask }) => hasUncited || subtask.plan?.fields).map(({ subtask }) => subtask.name),
  );
  const { length: known } = citations.references;
  let flags = 0;
  const flag = (words: string): string => {
    flags++;
    return words;
  };
  // The reference of a heading, or of a line that ends with a colon, covers the list right below it.
  let isCovered = false;
  const checked = mapBlocks(withoutOwnList(text), (block, kind) => {
    if (kind === 'code') return block;
    const cited = new Set<number>();
    const dated = block.replace(YEARS, (years) => (Number(years.slice(1, 5)) > known ? withoutNumbers(years) : years));
    const numbered = dated.replace(MARKS, (marks, at: number) => {
      const numbers = numbersIn(marks, known);
      if (marks.startsWith('`') || isIndex(dated, { marks, at, isKnown: numbers.length > 0 })) return marks;
      for (const number of numbers) cited.add(number);
      return ` ${numbers.length > 0 ? withNumbers('', numbers) : flag(uncited)}`;
    });
    const quoted = withFlags(numbered, quotationsIn(numbered), (quotation) => {
      const places = confirmed.get(quotation.text);
      if (!places) return flag(unconfirmed);
      return places.some((place) => cited.has(place)) ? '' : withNumbers('', places.slice(0, 1));
    });
    const introduces = kind === 'heading' ? cited.size > 0 : CITED_LEAD.test(numbered);
    isCovered = kind === 'item' ? isCovered : introduces;
    const tail = uncitedTail(numbered.replaceAll(uncited, '[0]'), names);
    const lacksSource = sentencesOf(tail).some((sentence) => isClaim(sentence) && !isGrounded(sentence));
    return kind !== 'heading' && !introduces && !isCovered && lacksSource ? atEnd(quoted, flag(uncited)) : quoted;
  });
  return { text: checked, flags };
}

/** `arr[0]` and `buf[9] holds` are code, but `for ever[9].` ends with a reference that was made up. */
function isIndex(block: string, { marks, at, isKnown }: { marks: string; at: number; isKnown: boolean }): boolean {
  if (!/\w\[$/.test(block.slice(Math.max(0, at - 1), at + 1))) return false;
  return marks.startsWith('[0]') || (!isKnown && /^ ?[^\s.,;:!?]/.test(block.slice(at + marks.length)));
}

/** Models add a list of sources though told not to. The report has the true one. */
function withoutOwnList(text: string): string {
  const lines = text.split('\n').filter((line) => !DEFINITION.test(line));
  const last = lines.findLastIndex((line) => line.trim() && !LIST_ENTRY.test(line));
  return (LIST_TITLE.test(lines[last] ?? '') ? lines.slice(0, last) : lines).join('\n').trimEnd();
}

/** A reference covers its own sentence and those before it. Data from no page or file is cited by its subtask's name. */
function uncitedTail(block: string, names: Set<string>): string {
  const last = [...block.matchAll(BRACKETS)].findLast(({ 1: inside, index }) =>
    inside?.split(', ').some((part) => (/^\d+$/.test(part) && block[index - 1] === ' ') || names.has(part)),
  );
  if (!last) return block.trim();
  const after = block.slice(last.index + last[0].length);
  const hasEnded = /[.!?。！？]["”’」]?\s*$/.test(block.slice(0, last.index));
  return (hasEnded ? after : after.replace(REST_OF_SENTENCE, '')).trim();
}

function numbersIn(marks: string, count: number): number[] {
  const numbers = new Set<number>();
  const bare = marks.normalize('NFKC').replace(/\([^()]*\)/g, '');
  for (const [, first, last = first] of bare.matchAll(/(\d+)(?:\s*[-–]\s*(\d+))?/g)) {
    for (let number = Math.max(1, Number(first)); number <= Math.min(count, Number(last)); number++)
      numbers.add(number);
  }
  return [...numbers];
}

/** The references of each quotation of the text that lies within one which a source was found to hold. */
function confirmedQuotations(
  text: string,
  findings: Findings & { citations: Citations },
  asked: string[],
): Map<string, number[]> {
  const { citations, shares } = findings;
  const wanted = new Set(quotationsIn(text).map((quotation) => quotation.text));
  const confirmed = new Map<string, number[]>();
  for (const { subtask } of wanted.size > 0 ? shares : []) {
    for (const unit of readStanding(subtask)) {
      const origin = unit.header?.quotes && citations.originOf(subtask, unit);
      if (!origin) continue;
      for (const found of origin.quotationsIn(unit.text).filter(({ outcome }) => outcome === 'found')) {
        const words = new Quotable([found.text]);
        for (const one of wanted) {
          if (words.find(one) !== undefined)
            confirmed.set(one, [...new Set([...(confirmed.get(one) ?? []), origin.numberOf(found.place)])]);
        }
      }
    }
  }
  const plain = (words: string): string => fold(oneLine(words)).replace(/[.,。，]$/, '');
  const sought = new Map([...wanted].filter((one) => !confirmed.has(one)).map((one) => [one, plain(one)]));
  for (const words of sought.size > 0 ? quotable(findings, asked) : []) {
    const held = plain(words);
    for (const [one, part] of sought) if (held.includes(part) && sought.delete(one)) confirmed.set(one, []);
  }
  return confirmed;
}

/** The user's words, the plan's choices, the input's own cells, and the quotations that were found. */
function* quotable({ tables }: Findings, asked: string[]): Generator<string> {
  yield* asked;
  for (const { fields, columns, records } of tables) {
    for (const { choices = [] } of Object.values(fields)) yield* choices;
    for (const record of records) {
      for (const name of columns) yield cellText(cellOf(record, name));
      for (const { quote, outcome } of Object.values(record.evidence ?? {})) if (outcome === 'found') yield quote;
    }
  }
}
