import { digestOf } from '../system/digest.js';
import type { Api } from '../workspace/model-settings.js';
import type { Settings } from '../workspace/settings.js';

/** One model on one server. */
export interface Endpoint {
  model: string;
  url: string;
  api: Api;
  /** Local servers need none. */
  key: string | undefined;
  keyVariable: string;
  /** OPENAI_CUSTOM_HEADERS and its like are meant for this server. They may hold a key. */
  takesOpenAiHeaders: boolean;
  settings: Settings['model'];
}

/** What each protocol adds to the address. */
export const PATHS: Record<Api, string> = {
  chat: '/chat/completions',
  responses: '/responses',
  anthropic: '/messages',
};

/** The server's address for a message, without the password or query that a URL may hold. */
export function addressOf(endpoint: Pick<Endpoint, 'url'>): string {
  const { origin, pathname } = new URL(endpoint.url);
  return origin + pathname.replace(/\/$/, '');
}

/** For a record that sums up calls which were made elsewhere. */
export const ANY_SERVER = '*';

/** Names the server in a journal. */
export function serverIdOf(endpoint: Endpoint): string {
  return digestOf(addressOf(endpoint)).slice(0, 8);
}
