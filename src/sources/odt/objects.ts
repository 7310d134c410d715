import { attribute, childOf, childrenOf, descendantsOf, type Element, rootOf } from '../archive/xml.js';
import type { Archive } from '../archive/zip.js';
import { joined } from '../office/blocks.js';
import { chartMark } from '../office/chart.js';
import { mathMl } from '../office/equations.js';
import { equation } from '../office/runs.js';
import { readTable } from './table.js';

/** A formula, a chart or a sheet, each of which is a folder in the file. It is empty for any other kind. */
export async function objectText(
  archive: Archive,
  folder: string,
  spend: (characters: number) => void,
): Promise<string> {
  const root = await rootOf(archive, `${folder}/content.xml`);
  if (root.name === 'math') return equation(mathMl(root)) || '[equation]';
  const [body] = childrenOf(childOf(root, 'body'));
  const tables = descendantsOf(body, 'table').map((table) =>
    joined(readTable(table, (cell) => [{ text: cellText(cell) }], spend)),
  );
  if (body?.name === 'spreadsheet') return ['[embedded sheet]', ...tables].join('\n');
  if (body?.name !== 'chart' || !tables.some(Boolean)) return '';
  const chart = childOf(body, 'chart');
  const titleOf = (holder: Element | undefined): string => cellText(childOf(holder, 'title'));
  const axes = descendantsOf(chart, 'axis').flatMap((axis) => titleOf(axis) || []);
  return [chartMark(titleOf(chart)), ...(axes.length > 0 ? [`Axes: ${axes.join('; ')}`] : []), ...tables].join('\n');
}

function cellText(cell: Element | undefined): string {
  // A chart writes a missing value so.
  return attribute(cell, 'value') === 'NaN' ? '' : childrenOf(cell, 'p').map(wordsOf).join(' ');
}

function wordsOf(element: Element): string {
  if (/^(?:s|tab|line-break)$/.test(element.name)) return ' ';
  return element.children.map((child) => (typeof child === 'string' ? child : wordsOf(child))).join('');
}
