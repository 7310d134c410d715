import { type Cell, table } from '../markup.js';

const LONGEST_SECTION = 100;
const NOTE_MARK = /\[\^[^\]]{1,10}\]/g;

/** Where a new page began when the file was last laid out. */
export const PAGE = '\0p;';
/** Goes before a table's row that runs over the end of a page. */
export const SPLIT_ROW = '\0s;';
export const BREAKS = /(\0[ps];)/g;

/** A paragraph or a table. */
export interface Block {
  text: string;
  /** The name of the section that it starts. */
  heading?: string;
  isItem?: boolean;
}

interface Paragraph {
  text: string;
  /** Without marks. */
  plain?: string;
  /** Its number or bullet. */
  label?: string;
  /** In its list, from 0. */
  depth?: number;
  /** As a heading, from 1. */
  level?: number;
}

export function paragraphBlock({ text, plain = '', label = '', depth = 0, level }: Paragraph): Block {
  const [start = ''] = /^(?:\s*\0p;)*/.exec(text) ?? [];
  const [breaks, rest] = [start.replace(/\s/g, ''), text.slice(start.length).trim()];
  // A number alone may be all that a cell has, or a heading such as "Article 2".
  if (!rest && (label === '' || label === '-')) return { text: breaks };
  const line = `${label} ${rest}`.trim();
  if (!level) return { text: breaks + '  '.repeat(label ? depth : 0) + line, isItem: label !== '' };
  const name = rest && !plain ? '' : `${label === '-' ? '' : label} ${plain.replace(NOTE_MARK, '')}`.trim();
  return {
    text: `${breaks}${'#'.repeat(Math.min(6, level))} ${line.replaceAll('\n', ' ')}`,
    heading: name.length > LONGEST_SECTION ? `${[...name].slice(0, LONGEST_SECTION).join('')}…` : name || undefined,
  };
}

export function joined(blocks: Block[]): string {
  const shown = blocks.filter(({ text }) => text);
  return shown
    .map(({ text, isItem }, index) => (index === 0 ? '' : isItem && shown[index - 1]?.isItem ? '\n' : '\n\n') + text)
    .join('');
}

export interface Row {
  cells: Cell[];
  isOnNewPage?: boolean;
}

/** `table`, with the page breaks of its cells moved to between its rows. */
export function tableBlock(rows: Row[]): Block {
  // An extra first column keeps `table` from dropping empty rows, so that each row has its line.
  const lines = table(
    rows.map(({ cells }) => [
      { text: '#' },
      ...cells.map((cell) => ({ ...cell, text: cell.text.replace(BREAKS, '') })),
    ]),
  ).split('\n');
  const texts = rows.map(({ cells, isOnNewPage }, index) => {
    const line = lines[index]?.slice('| # '.length) ?? '';
    // Each cell that reaches the next page has the same break.
    const breaks = cells.reduce((most, { text }) => Math.max(most, text.split(PAGE).length - 1), 0);
    const before = cells.find(({ text }) => text)?.text.startsWith(PAGE) ? 1 : 0;
    const start = before || isOnNewPage ? PAGE : '';
    const shown = /[^| ]/.test(line) ? `${line}\n` : '';
    return breaks > before ? start + SPLIT_ROW + shown + PAGE.repeat(breaks - before) : start + shown;
  });
  return { text: texts.join('').trimEnd() };
}
