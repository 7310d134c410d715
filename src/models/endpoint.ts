/** One model on one Chat Completions server. */
export interface Endpoint {
  model: string;
  url: string;
  /** Local servers need none. */
  key: string | undefined;
  keyVariable: string;
  timeoutMs: number;
}

/** The server's address for a message, without the password or query that a URL may hold. */
export function addressOf(endpoint: Endpoint): string {
  const { origin, pathname } = new URL(endpoint.url);
  return origin + pathname.replace(/\/$/, '');
}
