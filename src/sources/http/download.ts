import { STATUS_CODES } from 'node:http';
import { Agent, fetch, type Headers } from 'undici';
import { retryAfterIn } from '../../models/waits.js';
import { codeOf, Fault, messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { oneLine } from '../../system/text.js';
import { MAX_SOURCE_BYTES, tooLarge } from '../read-bytes.js';
import { type AddressRule, guardedConnector } from './addresses.js';

export interface DownloadOptions {
  headers?: Record<string, string>;
  /** Makes it a POST. */
  body?: string;
  /** Default: every address. */
  allows?: AddressRule;
  /** For the whole exchange, redirects and body included. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface Download {
  /** After redirects. */
  url: string;
  status: number;
  headers: Headers;
  bytes: Uint8Array;
}

/** One reply of any status, capped in size and time. */
export async function download(url: string, options: DownloadOptions = {}): Promise<Download> {
  const { allows, body, headers, signal, timeoutMs = 60_000 } = options;
  if (!URL.canParse(url)) throw new Fault('permanent', t`${url}: is not a valid URL. Check its spelling.`);
  const dispatcher = new Agent(allows && { connect: guardedConnector(allows) });
  const deadline = AbortSignal.timeout(timeoutMs);
  try {
    const response = await fetch(url, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { 'user-agent': 'Mozilla/5.0 (compatible; openclaw-tasks)', ...headers },
      body,
      // A header of ours may hold a key, which must not follow a redirect to another host.
      redirect: headers ? 'manual' : 'follow',
      dispatcher,
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > MAX_SOURCE_BYTES) throw new Fault('permanent', tooLarge());
      chunks.push(chunk);
    }
    return { url: response.url, status: response.status, headers: response.headers, bytes: Buffer.concat(chunks) };
  } catch (error) {
    signal?.throwIfAborted();
    if (deadline.aborted) throw new Fault('network', t`${url}: gave no full reply within ${timeoutMs / 1000} s.`);
    throw connectionFault(url, (error as Error).cause ?? error);
  } finally {
    await dispatcher.destroy();
  }
}

function connectionFault(url: string, cause: unknown): Fault {
  if (cause instanceof Fault) return new Fault(cause.kind, t`${url}: ${cause.message}`);
  const code = codeOf(cause);
  // An error with no code comes from fetch itself, such as a redirect loop.
  const mayPass = code !== undefined && !/CERT|SIGNATURE|ERR_SSL|INVALID_URL/.test(code);
  const reason = oneLine(messageOf(cause)) || code;
  return new Fault(mayPass ? 'network' : 'permanent', t`${url}: could not be fetched (${reason}).`, { cause });
}

/** Throws unless the status is 2xx. `advice` is added where waiting will not help. */
export function checkStatus({ status, headers }: Download, label: string, advice: string): void {
  if (status < 300) return;
  const message = t`${label}: answered ${`${status} ${STATUS_CODES[status] ?? ''}`.trim()}.`;
  if (status < 500 && status !== 408 && status !== 429) throw new Fault('permanent', t`${message} ${advice}`);
  throw new Fault('network', message, { retryAfterMs: retryAfterIn(headers) });
}
