import { t } from './language.js';

const BOMS: [hex: string, encoding: string][] = [
  ['efbbbf', 'utf-8'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
];

export function encodingOfBom(bytes: Uint8Array): string | undefined {
  const start = Buffer.from(bytes.subarray(0, 3)).toString('hex');
  return BOMS.find(([hex]) => start.startsWith(hex))?.[1];
}

/** Text without its BOM, which comes before `encoding`. Throws on bytes that the encoding does not have. */
export function decode(bytes: Uint8Array, encoding = 'utf-8'): string {
  const decoder = new TextDecoder(encodingOfBom(bytes) ?? encoding, { fatal: true });
  // Without `stream`, some releases of Node read windows-1252 as Latin-1 and lose its quotes and dashes.
  // With it, UTF-8 takes twice the memory.
  return decoder.decode(bytes, { stream: decoder.encoding !== 'utf-8' }) + decoder.decode();
}

export function isEncoding(name: string): boolean {
  try {
    return Boolean(new TextDecoder(name));
  } catch {
    return false;
  }
}

export const unknownEncoding = (): string =>
  t`is not an encoding. Give a name such as gbk, shift_jis, windows-1252 or utf-16le.`;
