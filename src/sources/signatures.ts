// biome-ignore-all lint/suspicious/noControlCharactersInRegex: a file's first bytes

/** How a file starts, read as Latin-1. `.ole` is any old Office file, and `.gz` any archive but ZIP. */
const SIGNATURES = Object.entries({
  '.pdf': /^%PDF-/,
  '.zip': /^PK\x03\x04/,
  '.ole': /^\xd0\xcf\x11\xe0/,
  '.gz': /^(?:\x1f\x8b\x08|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY&SY|\x28\xb5\x2f\xfd)/,
  '.rtf': /^\{\\rtf/,
  '.png': /^\x89PNG\r\n/,
  '.jpg': /^\xff\xd8\xff/,
  '.gif': /^GIF8[79]a.*\0/s,
  '.webp': /^RIFF.{4}WEBP/s,
  '.tif': /^(?:II[*+]\0|MM\0[*+])/,
  '.bmp': /^BM.{4}\0{4}.{5}\0{3}/s,
  '.avif': /^\0.{3}ftypavi[fs]/s,
  '.heic': /^\0.{3}ftyp(?:hei[cxms]|m[is]f1)/s,
});

/** The extension that a file's first bytes call for. */
export function signatureOf(bytes: Uint8Array): string | undefined {
  const start = startOf(bytes);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

/** As far as a PDF's header may be from its start. */
export function startOf(bytes: Uint8Array): string {
  return Buffer.from(bytes.subarray(0, 1024 + '%PDF-'.length)).toString('latin1');
}
