import type { ComponentChildren, JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { changeRoute, useRoute } from './route.js';
import { words } from './words/paging.js';

export const ROWS_A_PAGE = 50;

/** Pages count from 0. */
export interface Paging {
  page: number;
  pages: number;
  onPage(page: number): void;
}

/** The page that the address asks for. */
export function usePage(field: 'page' | 'itemPage' | 'filePage'): Omit<Paging, 'pages'> {
  const page = Math.max(0, Math.trunc(Number(useRoute()[field])) - 1) || 0;
  return { page, onPage: (target) => changeRoute({ [field]: target > 0 ? String(target + 1) : undefined }) };
}

/** One page of a list of any length. */
export function usePaging<T>(all: T[]): { shown: T[]; from: number; paging: Paging } {
  const { page: wanted, onPage } = usePage('page');
  const pages = Math.ceil(all.length / ROWS_A_PAGE);
  const page = Math.max(0, Math.min(wanted, pages - 1));
  const from = page * ROWS_A_PAGE;
  return { shown: all.slice(from, from + ROWS_A_PAGE), from, paging: { page, pages, onPage } };
}

/** A page between two rows of buttons. The lower ones lead to the upper, where the new page starts. */
export function Paged({ paging, children }: { paging: Paging; children: ComponentChildren }): JSX.Element {
  const top = useRef<HTMLElement>(null);
  const { page, pages, onPage } = paging;
  const { first, previous, next, last } = words.turns;
  const targets = Object.entries({ [first]: 0, [previous]: page - 1, [next]: page + 1, [last]: pages - 1 });
  const turn = (target: number, index: number): void => {
    onPage(target);
    top.current?.querySelectorAll('button')[index]?.focus({ preventScroll: true });
    top.current?.scrollIntoView({ block: 'nearest' });
  };
  const buttons = (): JSX.Element[] =>
    targets.map(([title, target], index) => {
      // Not `disabled`, which would take the keyboard's focus away on reaching an end.
      const isIdle = target === page || target < 0 || target >= pages;
      return (
        <button key={title} type="button" aria-disabled={isIdle} onClick={() => isIdle || turn(target, index)}>
          {title}
        </button>
      );
    });
  const row = (): ComponentChildren =>
    buttons().toSpliced(2, 0, <span key="place">{words.place(page + 1, pages)}</span>);
  return (
    <>
      {pages > 1 && (
        <nav ref={top} class="pager" aria-label={words.pages}>
          {row()}
        </nav>
      )}
      {children}
      {pages > 1 && (
        <nav class="pager" aria-label={words.pagesAgain}>
          {row()}
        </nav>
      )}
    </>
  );
}
