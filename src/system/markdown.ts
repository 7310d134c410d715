// What starts a list item or a code fence, for readers that go line by line. The parser in `results/blocks.ts` is slow
// to load, so quick commands use only this.

/** The source of a regular expression with the `u` flag: Markdown's bullets and numbers, and those of Chinese text. */
export const LIST_MARKER = String.raw`(?:[-*+•－＊＋][^\S\n]+|[\d０-９]{1,9}(?:[.)．][^\S\n]+|[、）][^\S\n]*|[.．](?=\p{sc=Han})))`;
/** The source of a regular expression for a code fence. Backticks that are closed on their own line are inline code. */
export const FENCE = '(?:`{3,}(?!.*`)|~{3,})';

const MARKER = new RegExp(String.raw`^\s*${LIST_MARKER}`, 'u');
const FENCE_LINE = new RegExp(String.raw`^\s*(${FENCE})`);

/** At any indentation. */
export function hasMarker(line: string): boolean {
  return MARKER.test(line);
}

export function withoutMarker(line: string): string {
  return line.replace(MARKER, '');
}

export function isFence(line: string): boolean {
  return FENCE_LINE.test(line);
}

/** A quick test, which is true of some texts that have none. */
export function mayHaveFence(text: string): boolean {
  return text.includes('```') || text.includes('~~~');
}

/** The code fence that is open after a line, given the one that was open before it. */
export function fenceAfter(line: string, open?: string): string | undefined {
  const marker = FENCE_LINE.exec(line)?.[1];
  if (!open) return marker;
  return marker?.startsWith(open) && line.trim() === marker ? undefined : open;
}

/** A text without the code fence round the whole of it, which may be on the same line. */
export function withoutFence(text: string): string {
  return /^(`{3,9}(?!`)|~{3,9}(?!~))(?:[a-z]\w*(?=\s+\S|[[{"]))?(.*)\1$/is.exec(text)?.[2] ?? text;
}

export const LINE_END = /\r\n?|\n/;
