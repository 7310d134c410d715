import { digestOf } from '../system/digest.js';
import type { Settings } from '../workspace/settings.js';

/** One model on one server. */
export interface Endpoint {
  model: string;
  url: string;
  /** Local servers need none. */
  key: string | undefined;
  keyVariable: string;
  settings: Settings['model'];
}

/** The server's address for a message, without the password or query that a URL may hold. */
export function addressOf(endpoint: Pick<Endpoint, 'url'>): string {
  const { origin, pathname } = new URL(endpoint.url);
  return origin + pathname.replace(/\/$/, '');
}

/** For a record that sums up calls which were made elsewhere. */
export const ANY_SERVER = '*';

/** Names the server in a journal. */
export function serverOf(endpoint: Endpoint): string {
  return digestOf(addressOf(endpoint)).slice(0, 8);
}
