import { inertMarkdown } from '../results/inert.js';
import type { MergedItem } from '../results/merge.js';
import { FENCE } from '../system/markdown.js';
import { oneLine } from '../system/text.js';
import { namesByFamily } from './family-findings.js';
import { cellsOf, type Findings } from './findings.js';
import { markdownTable } from './table.js';

const HEADER = {
  zh: ['#', '名称', '次数', '得分', '来源', '说明'],
  en: ['#', 'Item', 'Count', 'Score', 'Sources', 'Notes'],
};
const SCORE = { zh: '得分', en: 'score' };
/** A row takes about twice the tokens of a list line, and in a long tail most of its cells are alike. */
const TABLE_ROWS = 30;
const OPENS_BLOCK = new RegExp(`^(?=#+ |>|${FENCE})`);

/** In Markdown: a table of the best items, and the rest as a numbered list. */
export function* rankingLines(findings: Findings): Generator<string> {
  const { items, language } = findings;
  const rows = items.slice(0, TABLE_ROWS).map((item, index) => {
    const { name, sources, notes } = cellsOf(findings, item);
    return [index + 1, name, item.count, scoreOf(item), sources, notes].map(String);
  });
  yield `\n${markdownTable(HEADER[language], rows, (text) => inertMarkdown(oneLine(text)))}\n${items.length > TABLE_ROWS ? '\n' : ''}`;
  for (const [index, item] of items.entries())
    if (index >= TABLE_ROWS) yield `${index + 1}. ${lineOf(findings, item)}\n`;
}

/** It leaves out what goes without saying: a count of one, a score that is the count, references that the notes give. */
function lineOf(findings: Findings, item: MergedItem): string {
  const { count, references = [], note_references = [] } = item;
  const { name, sources, notes } = cellsOf(findings, item);
  const inNotes = new Set(note_references.flat());
  const facts = [
    ...(count > 1 ? [`×${count}`] : []),
    ...(scoreOf(item) === count ? [] : [`${SCORE[findings.language]} ${scoreOf(item)}`]),
    references.every((number) => inNotes.has(number))
      ? namesByFamily(item.sources, findings.families).join(', ')
      : sources,
  ];
  const line = oneLine(`${name} (${facts.join('; ')})${notes && `: ${notes}`}`);
  // A name must not open a heading, a quotation or code.
  return inertMarkdown(line.replace(OPENS_BLOCK, '\\'));
}

const scoreOf = ({ score }: MergedItem): number => Number(score.toPrecision(6));
