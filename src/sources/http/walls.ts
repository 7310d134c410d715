import { HTML } from '../formats.js';
import { documentOf } from '../read-bytes.js';
import type { Download } from './download.js';

const MAX_WALL_BYTES = 500_000;
/** A longer page is an article that only mentions a captcha or has a login form. */
const MAX_WALL_CHARACTERS = 600;

const CHALLENGE =
  /(verify|confirm|prove)(ing)? (that )?you('re| are) (a )?human|are you a (robot|human)|not a robot|(complete|solve|enter) (the|this) (captcha|security check)|checking your browser|<title>just a moment\.\.\.|人机验证|安全验证|请输入验证码|拖动滑块/i;
const PASSWORD_FIELD = /<input\s[^<>]*?type\s*=\s*["']?password/i;
/** A whole part of an address, as in `/wp-login.php`, and not one word of an article's title. */
const LOGIN_PART = /^(?:(?:[a-z]+[-_])?(?:log[-_]?[io]n|sign[-_]?in)|sso|authorize)$/i;

/** Whether the reply is a captcha or a login page instead of the page at `url`. A captcha can have any status. */
export async function wallIn(reply: Download, url: string): Promise<'captcha' | 'login' | undefined> {
  const { headers, bytes } = reply;
  if (headers.get('cf-mitigated') === 'challenge' || headers.has('x-amzn-waf-action')) return 'captcha';
  const html = new TextDecoder().decode(bytes.subarray(0, MAX_WALL_BYTES));
  // A site's error pages are short, and may have the login form that all its pages have.
  const isError = reply.status >= 404;
  const loginSigns = isError ? [false] : [PASSWORD_FIELD.test(html), isLoginAddress(reply.url) && !isLoginAddress(url)];
  if (loginSigns.every(Boolean)) return 'login';
  if (bytes.length > MAX_WALL_BYTES || !(loginSigns.includes(true) || CHALLENGE.test(html))) return undefined;
  const { text } = await documentOf(Buffer.from(html), url, { name: '', format: HTML }).catch(() => ({ text: html }));
  if (text.length >= MAX_WALL_CHARACTERS) return undefined;
  if (CHALLENGE.test(text) || text.startsWith('Just a moment...')) return 'captcha';
  return loginSigns.includes(true) ? 'login' : undefined;
}

function isLoginAddress(url: string): boolean {
  const { hostname, pathname } = new URL(url);
  return hostname.startsWith('passport.') || (hostname + pathname).split(/[/.;]/).some((part) => LOGIN_PART.test(part));
}
