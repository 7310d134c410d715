import { useEffect, useState } from 'preact/hooks';

/** The current page, and how it is narrowed. It is kept in the URL, so that Back and a reload work. */
export interface PageRoute {
  project?: string;
  subtask?: string;
  /** `new` for the form of a new job. */
  job?: string;
  tab?: string;
  find?: string;
  state?: string;
  bundle?: string;
  /** Which table of a result, and which of its records in what order. */
  table?: string;
  only?: string;
  marked?: string;
  sort?: string;
  order?: string;
  /** Of the list, of a ranking and of the file. They count from 1. */
  page?: string;
  itemPage?: string;
  filePage?: string;
}

export const linkTo = (route: PageRoute): string =>
  `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value !== undefined))}`;

const here = (): PageRoute => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function useRoute(): PageRoute {
  const [route, setRoute] = useState(here);
  useEffect(() => {
    const follow = (): void => setRoute(here());
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}

/** Changes the current page in place, so that Back still leaves it. */
export function changeRoute(change: PageRoute): void {
  history.replaceState(null, '', linkTo({ ...here(), ...change }));
  dispatchEvent(new Event('hashchange'));
}
