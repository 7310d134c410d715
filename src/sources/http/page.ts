import { AccessDenied, Fault } from '../../system/errors.js';
import type { Document } from '../document.js';
import { documentOf, type Format, type TableFormat } from '../formats.js';
import { checkStatus, type Download, type DownloadOptions, download } from './download.js';
import { wallIn } from './walls.js';

const SAVE_IT = 'Save the page from a browser, and give that file.';

const TABLE_TYPES: [RegExp, TableFormat][] = [
  [/^\w+\/(x-)?csv/i, 'csv'],
  [/^text\/tab-separated-values/i, 'tsv'],
  [/^application\/(x-)?(ndjson|jsonl)/i, 'jsonl'],
];

interface PageOptions extends DownloadOptions {
  raw?: boolean;
  rows?: boolean;
  /** What the URL's name says. It comes before what the server says. */
  table?: TableFormat;
}

export async function readPage(url: string, options: PageOptions = {}): Promise<Document> {
  const reply = await download(url, options);
  const origin = { location: url, baseUrl: reply.url, ...declarations(reply) };
  const wall = origin.format === 'html' && (await wallIn(reply, url));
  if (wall) throw new AccessDenied(`${url}: is behind a ${wall}. ${SAVE_IT}`);
  if (reply.status === 401 || reply.status === 403)
    throw new AccessDenied(`${url}: answered ${reply.status}, so it needs a login or a permission. ${SAVE_IT}`);
  checkStatus(reply, url, 'Check the URL, and that it opens without a login.');
  const table = options.table ?? TABLE_TYPES.find(([type]) => type.test(reply.headers.get('content-type') ?? ''))?.[1];
  const document = await documentOf(reply.bytes, { ...origin, table, raw: options.raw, rows: options.rows });
  if (document.text.trim() === '' && !document.columns?.length)
    throw new Fault('permanent', `${url}: is empty. Check the URL.`);
  return document;
}

function declarations({ headers, bytes }: Download): { format: Format; charset?: string } {
  const type = headers.get('content-type') ?? '';
  const charset = /charset\s*=\s*["']?([\w:.-]+)/i.exec(type)?.[1];
  if (!/^(text\/html|application\/xhtml)/i.test(type)) {
    return { format: /^application\/pdf/i.test(type) ? 'pdf' : 'text', charset };
  }
  const head = Buffer.from(bytes.subarray(0, 4096)).toString('latin1');
  return { format: 'html', charset: charset ?? /<meta\s[^>]*?charset\s*=\s*["']?([\w:.-]+)/i.exec(head)?.[1] };
}
