import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ReadResult } from './api.js';
import { whole } from './format.js';
import { linkTo, type PageRoute } from './route.js';

export function Loaded<T>(props: { reading: ReadResult<T>; children: (data: T) => JSX.Element }): JSX.Element {
  const { data, error } = props.reading;
  if (data !== undefined) return props.children(data);
  return <p class={error ? 'empty' : 'empty loading'}>{error ?? 'Reading…'}</p>;
}

export function Tabs(props: { route: PageRoute; tabs: Record<string, string>; current: string }): JSX.Element {
  return (
    <nav class="tabs" aria-label="Views">
      {Object.entries(props.tabs).map(([tab, title]) => (
        <a key={tab} href={linkTo({ ...props.route, tab })} aria-current={tab === props.current ? 'page' : undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
}

export function Facts({ children }: { children: ComponentChildren[] }): JSX.Element {
  return <p class="facts">{children.flat().map((fact, index) => (fact ? <span key={index}>{fact}</span> : null))}</p>;
}

/** Pages count from 0. */
export function Pager(props: { page: number; pages: number; onPage(page: number): void }): JSX.Element | null {
  const { page, pages, onPage } = props;
  if (pages <= 1) return null;
  // Not `disabled`, which would take the keyboard's focus away on reaching an end.
  const to = (title: string, target: number): JSX.Element => {
    const isIdle = target === page || target < 0 || target >= pages;
    return (
      <button type="button" aria-disabled={isIdle} onClick={() => isIdle || onPage(target)}>
        {title}
      </button>
    );
  };
  return (
    <div class="pager">
      {to('First', 0)}
      {to('Previous', page - 1)}
      <span>
        {whole(page + 1)} of {whole(pages)}
      </span>
      {to('Next', page + 1)}
      {to('Last', pages - 1)}
    </div>
  );
}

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
