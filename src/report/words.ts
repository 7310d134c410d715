import type { Place } from '../sources/place.js';
import { clip, type Language, oneLine } from '../system/text.js';
import { withoutNumbers } from './marks.js';

export const figure = (count: number): string => count.toLocaleString('en-US');

const en = {
  colon: ': ',
  notStated: 'not stated',
  count: 'Count',
  share: 'Share',
  total: 'Total',
  counts: 'Counts',
  gaps: 'Gaps',
  ranking: 'Ranking',
  laterNotes: 'More notes',
  queries: 'Queries',
  conflicts: 'Conflicts',
  evidence: 'Evidence',
  merges: 'Merged names',
  refuted: 'Refuted, and left out',
  unclear: 'Unclear, and still counted',
  notChecked: 'Not checked, and still counted',
  toOverrule: (links: string) => `To correct a verdict, edit ${links} and aggregate again.`,
  notMerged: 'Some names were not compared, so a count may be split. ',
  missing: '⚠️ (not in the source)',
  unchecked: '(quotation not checked)',
  noQuote: '(no quotation)',
  corrections: 'Corrections',
  noValue: 'no value',
  correctedFrom: (value: string) => ` (the model gave ${value})`,
  doubtLegend: '⚠️ No quotation for it was found in the source. See “Evidence”.',
  conflictLegend: '‡ Another part of the source says otherwise. See “Conflicts”.',
  comma: ', ',
  slide: (slide: number) => `slide ${slide}`,
  sheet: (name: string) => `sheet “${name}”`,
  section: (title: string) => `under “${title}”`,
  attachment: (name: string) => `attachment “${name}”`,
  page: (page: number) => `p. ${page}`,
  line: (line: number) => `line ${line}`,
  rows: (first: number, last = first) => (first === last ? `row ${first}` : `rows ${first}–${last}`),
  against: (kept: string, others: string) => `${kept}, but also ${others}`,
  otherValues: (count: number) => `${figure(count)} other values`,
  moreRows: (count: number) => `… and ${figure(count)} more ${count === 1 ? 'row' : 'rows'}`,
  firstRows: (shown: number, all: number) => `The first ${shown} of ${figure(all)} rows.`,
  wholeTable: (link: string) => `The whole table is in ${link}.`,
  toCorrect: (link: string) =>
    `A model took these names for the same thing. To correct it, edit ${link} and aggregate again.`,
};

const zh: typeof en = {
  colon: '：',
  notStated: '未提及',
  count: '数量',
  share: '占比',
  total: '合计',
  counts: '计数',
  gaps: '缺口',
  ranking: '排名',
  laterNotes: '其余说明',
  queries: '查询',
  conflicts: '冲突',
  evidence: '依据',
  merges: '已合并的名称',
  refuted: '被推翻，已剔除',
  unclear: '存疑，仍计入',
  notChecked: '未核对，仍计入',
  toOverrule: (links) => `如需更正结论，请编辑 ${links} 后重新汇总。`,
  notMerged: '部分名称未经比较，计数可能分散。',
  missing: '⚠️（来源中没有）',
  unchecked: '（引文未核对）',
  noQuote: '（无引文）',
  corrections: '更正',
  noValue: '空值',
  correctedFrom: (value: string) => `（模型给出的是 ${value}）`,
  doubtLegend: '⚠️ 来源中没有找到它的引文，见“依据”。',
  conflictLegend: '‡ 来源的其他部分说法不同，见“冲突”。',
  comma: '，',
  slide: (slide) => `第 ${slide} 张幻灯片`,
  sheet: (name) => `工作表“${name}”`,
  section: (title) => `“${title}”一节`,
  attachment: (name) => `附件“${name}”`,
  page: (page) => `第 ${page} 页`,
  line: (line) => `第 ${line} 行`,
  rows: (first, last = first) => (first === last ? `第 ${first} 行` : `第 ${first}–${last} 行`),
  against: (kept, others) => `${kept}，另有 ${others}`,
  otherValues: (count) => `其余 ${figure(count)} 个值`,
  moreRows: (count) => `……另有 ${figure(count)} 行`,
  firstRows: (shown, all) => `以上是 ${figure(all)} 行中的前 ${shown} 行。`,
  wholeTable: (link) => `完整的表在 ${link}。`,
  toCorrect: (link) => `模型认为这些名称指同一事物。如需更正，请编辑 ${link} 后重新汇总。`,
};

export type Words = typeof en;

/** The words of the parts of an output that are streamed, and so have no template. */
export const WORDS: Record<Language, Words> = { en, zh };

const LONGEST_NAME = 80;

/** A source's name, if any, followed by a place in it. The place's own names are text that a file gave. */
export function withPlace(
  name: string,
  { attachment, section, sheet, page, slide, row, line }: Place,
  words: Words,
): string {
  const named = (text: string): string => withoutNumbers(clip(oneLine(text), LONGEST_NAME));
  return [
    name,
    attachment && words.attachment(named(attachment)),
    section && words.section(named(section)),
    sheet && words.sheet(named(sheet)),
    page && words.page(page),
    slide && words.slide(slide),
    row && words.rows(row),
    line && words.line(line),
  ]
    .filter(Boolean)
    .join(words.comma);
}
