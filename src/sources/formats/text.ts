const UTF16_BOMS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** Text without its BOM, and with its line ends as they are. */
export function decodeText(bytes: Uint8Array, declared = 'utf-8'): string {
  const charset = UTF16_BOMS[Buffer.from(bytes.subarray(0, 2)).toString('hex')] ?? declared;
  let text: string;
  try {
    const decoder = new TextDecoder(charset, { fatal: true });
    // Without `stream`, some releases of Node read windows-1252 as Latin-1 and lose its quotes and dashes.
    // With it, UTF-8 takes twice the memory.
    text = decoder.decode(bytes, { stream: decoder.encoding !== 'utf-8' }) + decoder.decode();
  } catch {
    throw new Error(`is not ${charset.toUpperCase()} text, HTML or a PDF. Convert it, or save it as UTF-8.`);
  }
  if (text.includes('\0')) throw new Error('holds binary data, not text, HTML or a PDF. Convert it to UTF-8 text.');
  return text;
}
