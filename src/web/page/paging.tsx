import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Pager } from './frame.js';

export const ROWS_A_PAGE = 50;

/** One page of a list of any length, and the buttons for the others. */
export function usePaging<T>(all: T[]): { shown: T[]; from: number; pager: JSX.Element } {
  const [wanted, setPage] = useState(0);
  const pages = Math.ceil(all.length / ROWS_A_PAGE);
  const page = Math.max(0, Math.min(wanted, pages - 1));
  const from = page * ROWS_A_PAGE;
  return {
    shown: all.slice(from, from + ROWS_A_PAGE),
    from,
    pager: <Pager page={page} pages={pages} onPage={setPage} />,
  };
}
