import { AccessDenied, Fault } from '../../system/errors.js';
import type { Document } from '../document.js';
import { documentOf, type Format } from '../formats.js';
import { checkStatus, type Download, type DownloadOptions, download } from './download.js';
import { wallIn } from './walls.js';

const SAVE_IT = 'Save the page from a browser, and give that file.';

export async function readPage(url: string, options: DownloadOptions & { raw?: boolean } = {}): Promise<Document> {
  const reply = await download(url, options);
  const origin = { location: url, baseUrl: reply.url, ...declarations(reply) };
  const wall = origin.format === 'html' && (await wallIn(reply, url));
  if (wall) throw new AccessDenied(`${url}: is behind a ${wall}. ${SAVE_IT}`);
  if (reply.status === 401 || reply.status === 403)
    throw new AccessDenied(`${url}: answered ${reply.status}, so it needs a login or a permission. ${SAVE_IT}`);
  checkStatus(reply, url, 'Check the URL, and that it opens without a login.');
  const document = await documentOf(reply.bytes, { ...origin, raw: options.raw });
  if (document.text.trim() === '') throw new Fault('permanent', `${url}: is empty. Check the URL.`);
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
