import { stripVTControlCharacters } from 'node:util';

export const LANGUAGES = ['zh', 'en'] as const;
export type Language = (typeof LANGUAGES)[number];

/** Chinese if it has at least as many Han characters as Latin words, so an English goal may name 清水寺. */
export function languageOf(text: string): Language {
  const han = text.match(/\p{Script=Han}/gu)?.length ?? 0;
  const words = text.match(/[A-Za-z]+/g)?.length ?? 0;
  return han > 0 && han >= words ? 'zh' : 'en';
}

/** Untrusted text as one line, without control characters or terminal escapes. */
export function oneLine(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ')
    .trim();
}

/** For comparing: the same in any letter case, and at full or half width. */
export function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase();
}

/** At most `length` UTF-16 units, ending in `…` if cut, and never cut inside a character. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, Math.max(0, length - 1)).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** A name of any script and length as part of a file name: no separators, no leading dot or dash, 96 bytes at most. */
export function safeName(name: string): string {
  const plain = name.normalize('NFC').replace(/[^\p{L}\p{M}\p{N}\p{Extended_Pictographic}_.+#@-]+/gu, '-');
  const { read } = new TextEncoder().encodeInto(plain, new Uint8Array(96));
  return plain.slice(0, read).replace(/^[-.#]+|[-.]+$/g, '') || 'task';
}

/** Names such as resources, normalised, deduplicated and sorted. */
export function tidyNames(names: string[]): string[] {
  return [...new Set(names.map((name) => name.normalize('NFKC').trim().toLowerCase()))].sort();
}

/** A copy of the string. V8 keeps the whole parent of a slice in memory. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}

/** For texts that mostly repeat, such as a table's cells. */
export function onceEach<T>(make: (text: string) => T): (text: string) => T {
  const made = new Map<string, T>();
  return (text) => {
    if (!made.has(text)) made.set(text, make(text));
    return made.get(text) as T;
  };
}
