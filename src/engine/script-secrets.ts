import { KEY_NAME, URL_WITH_PASSWORD } from '../sandbox/keys.js';
import { skillsOf, workingStep } from '../skills/step.js';
import { addSecret, looksReal, redact, without } from '../system/secrets.js';
import type { EngineOptions } from './run.js';

/** A value under such a name is a secret however short. One under SERVICE_KEY is a secret only if it looks like one. */
const SURE_NAME = /(API_?KEY|TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE)$/i;
const LIKELY_NAME = /(^|_)(AUTH|AUTHORIZATION|BEARER|COOKIES?|DSN|WEBHOOK)(_|$)/i;
const PLAIN_NAME =
  /(^|_)(SORT|CACHE|PRIMARY|GROUP|ORDER|PUBLIC|ISSUE|PROJECT|ROW|OBJECT)_KEYS?$|_(FILE|PATH|DIR|NAME|ENV)$/i;
const SHORTEST = 4;
/** As in USE_TOKEN=true. */
const SWITCH = /^(true|false|none|null|auto|enabled|disabled|required|optional)$/i;
const RANDOM_WORD = /^(?=.*\d)(?=.*[a-z])[\w+=.:-]{24,}$/i;

/**
 * Registers the secrets among a script's variables, and gives the function that removes them from what it prints.
 * `fromUser` are those from our environment, where a long random word is a secret under any name.
 */
export function hideSecrets(
  fromSkill: Record<string, string>,
  fromUser: Record<string, string>,
): (text: string) => string {
  const found = [
    ...[fromSkill, fromUser].flatMap(Object.entries).flatMap(([name, value]) => secretsIn(name, value.trim())),
    ...Object.values(fromUser).filter((value) => RANDOM_WORD.test(value)),
  ];
  const spellings = [...new Set(found.flatMap(spellingsOf))].sort((a, b) => b.length - a.length);
  for (const spelling of spellings) addSecret(spelling);
  return (text) => redact(without(spellings, text));
}

/** For all that is known before a script runs, because a later process may read what an earlier one's script wrote. */
export function hideSecretsOfRun({ skill, catalog }: Pick<EngineOptions, 'skill' | 'catalog'>): void {
  for (const step of skill.steps.map(workingStep)) {
    if (step.kind !== 'skill_exec') continue;
    for (const used of skillsOf(step).map((name) => catalog.get(name, skill))) {
      const written = Object.entries({ ...used.entrypoint?.env, ...step.entrypoint.env });
      hideSecrets(
        Object.fromEntries(written.filter(([, value]) => !value.includes('{'))),
        Object.fromEntries(used.variables.map((name) => [name, process.env[name] ?? ''])),
      );
    }
  }
}

function secretsIn(name: string, value: string): string[] {
  const password = URL_WITH_PASSWORD.exec(value)?.[1];
  const isNamedSo = (KEY_NAME.test(name) || LIKELY_NAME.test(name)) && !PLAIN_NAME.test(name);
  const isLikely = isNamedSo && looksReal(value) && !value.startsWith('/');
  // A script may print one line of a long key, or a header's token without its "Bearer".
  const parts = SURE_NAME.test(name) || isLikely ? [value, ...value.split(/\s+/).filter(looksReal)] : [];
  return [...parts, password ?? ''].filter((part) => part.length >= SHORTEST && !SWITCH.test(part));
}

/** As a trace shows it inside JSON, a URL or a header. */
function spellingsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const base64 = bytes.toString('base64').replace(/=+$/, '');
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(bytes.toString()), base64];
}
