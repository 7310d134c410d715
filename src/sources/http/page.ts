import { posix } from 'node:path';
import { AccessDenied, Fault } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { Document } from '../document.js';
import { type Format, formatOfName, formatOfType, HTML } from '../formats.js';
import { documentOf, type ReadOptions } from '../read-bytes.js';
import { isPublicAddress } from './addresses.js';
import { checkStatus, type DownloadOptions, download } from './download.js';
import { wallIn } from './walls.js';

const saveIt = (): string => t`Save the page from a browser, and give that file.`;

export async function readPage(url: string, options: DownloadOptions & ReadOptions = {}): Promise<Document> {
  const reply = await download(url, options.isPublicOnly ? { ...options, allows: isPublicAddress } : options);
  const type = reply.headers.get('content-type') ?? '';
  const declared = formatOfType(type);
  const wall = declared === HTML && (await wallIn(reply, url));
  if (wall)
    throw new AccessDenied(
      wall === 'login' ? t`${url}: is behind a login. ${saveIt()}` : t`${url}: is behind a captcha. ${saveIt()}`,
    );
  if (reply.status === 401 || reply.status === 403)
    throw new AccessDenied(t`${url}: answered ${reply.status}, so it needs a login or a permission. ${saveIt()}`);
  checkStatus(reply, url, t`Check the URL, and that it opens without a login.`);
  const attached = /filename\*?\s*=\s*"?([^";]+)/i.exec(reply.headers.get('content-disposition') ?? '')?.[1];
  const name = attached ?? posix.basename(new URL(url).pathname);
  const document = await documentOf(reply.bytes, url, {
    ...options,
    name,
    baseUrl: reply.url,
    charset: /charset\s*=\s*["']?([\w:.-]+)/i.exec(type)?.[1],
    format: choose(declared, formatOfName(name), options),
  });
  if (document.text.trim() === '' && !document.columns?.length)
    throw new Fault('permanent', t`${url}: is empty. Check the URL.`);
  return document;
}

/** A page about a file is often named as the file. Otherwise the name is the better sign: servers call CSV `ms-excel`. */
function choose(declared: Format | undefined, named: Format | undefined, { rows }: ReadOptions): Format | undefined {
  if (rows) return named?.readRows ? named : declared;
  return declared === HTML || named === HTML ? declared : (named ?? declared);
}
