import { Fault } from '../../workspace/errors.js';
import { type Format, textOf } from '../formats.js';
import { checkStatus, type Download, type DownloadOptions, download } from './download.js';

/** The readable text at a URL. */
export async function readPage(url: string, options: DownloadOptions & { raw?: boolean } = {}): Promise<string> {
  const reply = await download(url, options);
  const origin = { location: url, baseUrl: reply.url, ...declarations(reply) };
  if (origin.format === 'html' && (await isCaptchaWall(reply))) {
    throw new Fault('permanent', `${url}: is behind a captcha. Save the page from a browser, and give that file.`);
  }
  checkStatus(reply, url, 'Check the URL, and that it opens without a login.');
  const text = await textOf(reply.bytes, { ...origin, raw: options.raw });
  if (text.trim() === '') throw new Fault('permanent', `${url}: is empty. Check the URL.`);
  return text;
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

const CHALLENGE =
  /(verify|confirm|prove)(ing)? (that )?you('re| are) (a )?human|are you a (robot|human)|not a robot|(complete|solve|enter) (the|this) (captcha|security check)|checking your browser|<title>just a moment\.\.\.|人机验证|安全验证|请输入验证码|拖动滑块/i;

/** Walls come with any status. An article that only quotes their words, or ends in a form, has much more to say. */
async function isCaptchaWall({ headers, bytes }: Download): Promise<boolean> {
  if (headers.get('cf-mitigated') === 'challenge' || headers.has('x-amzn-waf-action')) return true;
  const html = new TextDecoder().decode(bytes);
  if (bytes.length > 500_000 || !CHALLENGE.test(html)) return false;
  const text = await textOf(Buffer.from(html), { location: '', format: 'html' }).catch(() => html);
  return text.length < 600 && (CHALLENGE.test(text) || text.startsWith('Just a moment...'));
}
