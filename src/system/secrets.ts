const SECRET_NAME = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD)$/i;

// Local servers take placeholders such as "lm-studio", which are ordinary words in people's data.
export const looksReal = (value: string): boolean => value.length >= 16 || (value.length >= 8 && /\d|^sk-/.test(value));

const secrets = new Set<string>();
for (const [name, value] of Object.entries(process.env)) {
  // Some of these variables hold the path of a key, not a key.
  if (value && SECRET_NAME.test(name) && !value.startsWith('/')) addSecret(value);
}

/** Registers a key to redact. Needed when its variable's name does not match `SECRET_NAME`. */
export function addSecret(value: string): void {
  if (looksReal(value)) secrets.add(value);
}

export const knownSecrets = (): string[] => [...secrets];

/** Every write to the board or a journal passes through here, because servers and programs echo keys in errors. */
export function redact(text: string): string {
  return without(secrets, text);
}

export function without(hidden: Iterable<string>, text: string): string {
  let clean = text;
  for (const secret of hidden) clean = clean.replaceAll(secret, '[redacted]');
  return clean;
}

/** Whether JSON text has a key in it, as `JSON.stringify` would write that key. */
export function holdsSecret(json: string): boolean {
  return [...secrets].some((secret) => json.includes(JSON.stringify(secret).slice(1, -1)));
}

/** A replacer makes `JSON.stringify` several times slower, so it is used only if the JSON holds a key. */
export function redactedJson(value: object): string {
  const json = JSON.stringify(value);
  if (!holdsSecret(json)) return json;
  return JSON.stringify(value, (_key, part) => (typeof part === 'string' ? redact(part) : part));
}

/** Latin-1 keeps every other byte as it is. */
export function withoutKeys(bytes: Buffer): Buffer {
  return Buffer.from(redact(bytes.toString('latin1')), 'latin1');
}
