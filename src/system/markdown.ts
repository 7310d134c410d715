// What starts a list item or a code fence. This file does not load the Markdown parser, so quick commands may import it.

/** The source of a regular expression with the `u` flag: Markdown's bullets and numbers, and those of Chinese text. */
export const LIST_MARKER = String.raw`(?:[-*+•－＊＋][^\S\n]+|[\d０-９]{1,9}(?:[.)．][^\S\n]+|[、）][^\S\n]*|[.．](?=\p{sc=Han})))`;

const MARKER = new RegExp(String.raw`^\s*${LIST_MARKER}`, 'u');
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;

/** At any indentation. */
export function hasMarker(line: string): boolean {
  return MARKER.test(line);
}

export function withoutMarker(line: string): string {
  return line.replace(MARKER, '');
}

/** The code fence that is open after a line, given the one that was open before it. For text that is read line by line. */
export function fenceAfter(line: string, open?: string): string | undefined {
  const marker = FENCE.exec(line)?.[1];
  if (!open) return marker;
  return marker?.startsWith(open) && line.trim() === marker ? undefined : open;
}
