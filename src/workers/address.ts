import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { addSecret } from '../system/secrets.js';

/** For a password that should not be on a command line. */
export const PASSWORD_VARIABLE = 'OPENCLAW_REDIS_PASSWORD';

export interface RedisAddress {
  /** The URL without its password, and so fit to print. */
  url: string;
  host: string;
  port: number;
  db: number;
  isTls: boolean;
  username?: string;
  password?: string;
}

/** Errors never quote the text, since the password in an invalid URL cannot be found and redacted. */
export function parseAddress(text: string): RedisAddress {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (!url?.hostname || !/^rediss?:$/.test(url.protocol) || !/^\/?\d*$/.test(url.pathname) || url.search || url.hash) {
    throw new InputError(
      t`--redis: expected redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS. Percent-encode a password that has / ? or # in it, or give it in ${PASSWORD_VARIABLE}.`,
    );
  }
  const password = decoded(url.password) || process.env[PASSWORD_VARIABLE] || undefined;
  for (const spelling of [url.password, password]) addSecret(spelling ?? '');
  url.password = '';
  return {
    url: url.href,
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || 6379),
    db: Number(url.pathname.slice(1)),
    isTls: url.protocol === 'rediss:',
    username: decoded(url.username) || undefined,
    password,
  };
}

/** A lone `%` stands for itself. */
function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
