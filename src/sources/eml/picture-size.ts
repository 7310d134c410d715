/** In pixels. A logo or a banner is smaller, and a photograph or most screenshots are larger. */
const SMALL_AREA = 100_000;
/** For a picture whose sides are not known. */
const SMALL_BYTES = 20_000;

/** `shownArea` is what the mail draws it at, since a logo is often scaled down. */
export function isSmallPicture(bytes: Buffer, shownArea?: number): boolean {
  const area = shownArea ?? areaOf(bytes);
  return area === undefined ? bytes.length < SMALL_BYTES : area < SMALL_AREA;
}

function areaOf(bytes: Buffer): number | undefined {
  if (bytes.length < 24) return undefined;
  const start = bytes.toString('latin1', 0, 4);
  if (start === '\x89PNG') return bytes.readUInt32BE(16) * bytes.readUInt32BE(20);
  if (start === 'GIF8') return bytes.readUInt16LE(6) * bytes.readUInt16LE(8);
  if (!start.startsWith('\xff\xd8')) return undefined;
  // A JPEG is a chain of segments, and the one that starts the frame has the sides.
  for (let at = 2; at + 9 <= bytes.length && bytes[at] === 0xff; at += 2 + bytes.readUInt16BE(at + 2))
    if ([0xc0, 0xc1, 0xc2].includes(bytes[at + 1] ?? 0)) return bytes.readUInt16BE(at + 5) * bytes.readUInt16BE(at + 7);
  return undefined;
}
