import { useEffect, useState } from 'preact/hooks';

/** The current page. It is kept in the URL, so that Back and a reload work. */
export interface PageRoute {
  project?: string;
  subtask?: string;
  tab?: string;
}

export const linkTo = (route: PageRoute): string => `#${new URLSearchParams(Object.entries(route))}`;

const here = (): PageRoute => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function useRoute(): PageRoute {
  const [route, setRoute] = useState(here);
  useEffect(() => addEventListener('hashchange', () => setRoute(here())), []);
  return route;
}
