import { basename } from 'node:path';
import { readData, unitsWritten } from '../board/data-file.js';
import type { Subtask } from '../board/subtask.js';
import { sizeOf } from '../system/read.js';
import { type FilePage, filePage, PAGE_BYTES } from './file-page.js';
import { sourceNamer } from './source-names.js';
import { tableHeadFor } from './table-head.js';

/** Each unit takes at least this much of a page, which bounds their number. */
const LEAST_ROOM = 500;

export interface ShownUnit {
  source?: string;
  /** The source's short name. */
  name?: string;
  text: string;
}

export interface DataPage extends Pick<FilePage, 'name' | 'bytes' | 'page' | 'pages'> {
  units: ShownUnit[];
  /** How many units of the whole file do not count, as they were replaced or never finished. */
  leftOut: number;
}

/** A page of a data file that has no units. It reads only that page. */
export function plainDataPage({ workspace, files }: Subtask, wanted: number): DataPage {
  const { head, text, ...page } = filePage(workspace.tasks, files.data, wanted);
  return { ...page, units: text.trim() ? [{ text: head + text }] : [], leftOut: 0 };
}

/** A page of the data that counts, as the report reads it. It reads the whole file, and holds one page. */
export function dataPage({ plan, files: { data: file } }: Subtask, wanted: number): DataPage {
  // First, so that a unit which is written meanwhile is not taken for one that is left out.
  const written = unitsWritten(file);
  let shown: { source?: string; whole: string; from: number; to: number }[] = [];
  let [page, used, counted] = [0, 0, 0];
  const sources = new Set<string>();
  for (const { header, text } of readData(file)) {
    if (header && text.trim()) counted++;
    if (header?.source) sources.add(header.source);
    for (const { from, to } of cutsOf(text)) {
      const room = Math.max(LEAST_ROOM, to - from);
      if (used > 0 && used + room > PAGE_BYTES) {
        [page, used] = [page + 1, 0];
        if (page <= wanted) shown = [];
      }
      used += room;
      if (page <= wanted) shown.push({ source: header?.source, whole: text, from, to });
    }
  }
  const nameOf = sourceNamer(plan, [...sources]);
  const units = shown.map(({ source, whole, from, to }) => {
    const text = whole.slice(from, to);
    return { source, name: source && nameOf(source), text: tableHeadFor(text, [whole.slice(0, from)]) + text };
  });
  const leftOut = Math.max(0, written - counted);
  return { name: basename(file), bytes: sizeOf(file), page: Math.min(wanted, page), pages: page + 1, units, leftOut };
}

/** Ranges of at most a page, each up to the end of a line if it has one. */
function* cutsOf(text: string): Generator<{ from: number; to: number }> {
  for (let from = 0; from < text.length; ) {
    const rest = text.slice(from, from + PAGE_BYTES);
    const isLast = from + rest.length === text.length;
    const to = from + ((!isLast && rest.lastIndexOf('\n') + 1) || rest.replace(/(?<=.)[\ud800-\udbff]$/, '').length);
    yield { from, to };
    from = to;
  }
}
