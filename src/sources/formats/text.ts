/** Text with LF line ends. */
export function decodeText(bytes: Uint8Array, charset = 'utf-8'): string {
  let text: string;
  try {
    const decoder = new TextDecoder(charset, { fatal: true });
    // Without `stream`, some releases of Node read windows-1252 as Latin-1 and lose its quotes and dashes.
    text = decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    throw new Error(`is not ${charset.toUpperCase()} text, HTML or a PDF. Convert it, or save it as UTF-8.`);
  }
  if (text.includes('\0')) throw new Error('holds binary data, not text, HTML or a PDF. Convert it to UTF-8 text.');
  return text.replace(/\r\n?/g, '\n');
}
