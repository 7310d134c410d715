import { describeAmount, type Spent, totalSpent } from '../board/budget.js';
import { dataText } from '../board/data-file.js';
import { markOf } from '../board/state.js';
import type { LineView } from '../board/view.js';
import { fillTemplate } from '../workspace/templates.js';
import { type Language, oneLine } from '../workspace/text.js';
import { markdownTable } from './table.js';
import type { Item, Share } from './tally.js';

const HEADER = {
  zh: ['#', '名称', '次数', '得分', '来源', '说明'],
  en: ['#', 'Item', 'Count', 'Score', 'Sources', 'Notes'],
};
const TOP_ITEMS = 5;
const SHARES_SHOWN = 12;

export interface Findings {
  title: string;
  language: Language;
  /** `concat` gives each subtask's data whole, in plan order, and ranks nothing. */
  layout: 'rank' | 'concat';
  items: Item[];
  shares: Share[];
  lines: LineView[];
}

/** The output file. What is missing from it is named first. */
export function renderOutput(findings: Findings): string {
  const { language, layout, items, shares } = findings;
  const rows = items.map(({ name, count, score, sources, notes }, index) =>
    [index + 1, name, count, score, sources.join(', '), notes.join('; ')].map(String),
  );
  const sections = shares.map(({ subtask, prose }) => ({
    name: subtask.name,
    text: layout === 'rank' ? prose : dataText(subtask.files.data, Number.POSITIVE_INFINITY),
  }));
  const text = fillTemplate(`${language}/output.md`, {
    title: findings.title,
    ...gapsOf(findings),
    table: layout === 'rank' && rows.length > 0 && markdownTable(HEADER[language], rows),
    sections: sections.filter((section) => section.text),
  });
  return `${text}\n`;
}

/** The few lines that the main agent reads. */
export function renderCompletionReport(findings: Findings, output: string): string {
  const { language, layout, items, shares, lines } = findings;
  return fillTemplate(`${language}/completion.md`, {
    ...gapsOf(findings),
    shares: shares.slice(0, SHARES_SHOWN).map(({ subtask, mentions }) => ({ name: subtask.name, mentions })),
    moreShares: Math.max(0, shares.length - SHARES_SHOWN),
    isRanked: layout === 'rank' && items.length > 0,
    itemCount: items.length,
    mentionCount: shares.reduce((sum, share) => sum + share.mentions, 0),
    textCount: shares.filter((share) => share.prose || share.mentions).length,
    top: items.slice(0, TOP_ITEMS),
    spent: describeSpent(totalSpent(lines.map((line) => line.spent))),
    output,
  });
}

/** Empty when no model was called. */
export function describeSpent({ calls, tokens, cost }: Spent): string {
  if (calls === 0) return '';
  const amounts = [`${calls} model call${calls === 1 ? '' : 's'}`, describeAmount('tokens', tokens)];
  return [...amounts, ...(cost > 0 ? [describeAmount('cost', cost)] : [])].join(', ');
}

function gapsOf({ lines, language }: Findings): object {
  return {
    unfinished: lines
      .filter((line) => line.state !== 'done')
      .map((line) => ({ ...line, mark: markOf(line.state, language), problem: oneLine(line.problem ?? '') })),
    skipped: lines.flatMap(({ name, skipped }) => skipped.map((source) => ({ name, source }))),
  };
}
