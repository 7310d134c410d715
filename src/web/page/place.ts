import { useEffect, useState } from 'preact/hooks';

/** Where the person is. It is in the address, so that Back and a reload work. */
export interface Place {
  project?: string;
  subtask?: string;
  tab?: string;
}

export const linkTo = (place: Place): string => `#${new URLSearchParams(Object.entries(place))}`;

const here = (): Place => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function usePlace(): Place {
  const [place, setPlace] = useState(here);
  useEffect(() => addEventListener('hashchange', () => setPlace(here())), []);
  return place;
}
