import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { languageFor } from './language.js';
import { WORDS } from './words.js';

/** On every response. The page can load, run and send nothing that is not this server's own. */
const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; '),
  // The token is in the address.
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
  'x-dns-prefetch-control': 'off',
  'cross-origin-resource-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
};

/** Any port is allowed, for tunnels. The host names are fixed, to stop DNS rebinding. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/**
 * Checks every request, and answers a refused one itself. The token is in each URL and never in a cookie, which a
 * browser would also send to this machine's other ports.
 */
export function admits(token: string, request: IncomingMessage, response: ServerResponse): boolean {
  for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
  const refusal = refusalOf(token, request);
  if (refusal) response.writeHead(403, { 'content-type': 'text/plain; charset=utf-8' }).end(`${refusal}\n`);
  return !refusal;
}

function refusalOf(token: string, { url = '', headers }: IncomingMessage): string | undefined {
  const { host = '', origin } = headers;
  const words = WORDS[languageFor(headers['accept-language'])];
  if (!LOOPBACK_HOST.test(host)) return words.wrongHost;
  if (origin !== undefined && origin !== `http://${host}`) return words.wrongOrigin;
  const given = Buffer.from(new URLSearchParams(url.split('?')[1]).get('token') ?? '');
  const isRight = given.length === token.length && timingSafeEqual(given, Buffer.from(token));
  return isRight ? undefined : words.wrongToken;
}
