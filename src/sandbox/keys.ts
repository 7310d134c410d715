import { redact } from '../system/secrets.js';
import { keyVariables, type Settings } from '../workspace/settings.js';

export const KEY_NAME = /(^|_)(API_?KEY|KEYS?|TOKEN|SECRETS?|PASS|CREDENTIALS?|PAT)(_|$)|PASSW(OR)?D|_auth(Token)?$/i;
export const URL_WITH_PASSWORD = /:\/\/[^/\s:@]*:([^/\s@]+)@/;

export function environmentWithoutKeys(settings: Settings): NodeJS.ProcessEnv {
  const named = keyVariables(settings);
  const isKey = ([name, value = '']: [string, string | undefined]): boolean =>
    named.includes(name) || KEY_NAME.test(name) || URL_WITH_PASSWORD.test(value) || redact(value) !== value;
  return Object.fromEntries(Object.entries(process.env).filter((variable) => !isKey(variable)));
}

/** Some registries take a token as the user's name, so that goes too. */
export function withoutLogins(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s"']+@/g, '$1');
}
