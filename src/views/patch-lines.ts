export interface PatchLine {
  kind: 'same' | 'added' | 'removed' | 'note';
  /** In the new file or, for a removed line, in the old. */
  number?: number;
  text: string;
}

/** What git says before a file's first hunk, and the file's name and figures say as well. */
const SAID_ELSEWHERE = /^(diff --git |index |--- |\+\+\+ |(dis)?similarity index |rename (from|to) )/;
const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/** The lines of a patch as git prints it, each with its number. */
export function patchLines(patch: string): PatchLine[] {
  const lines: PatchLine[] = [];
  let next: { before: number; after: number } | undefined;
  for (const line of patch.replace(/\n$/, '').split('\n')) {
    const [hunk, text] = [HUNK.exec(line), line.slice(1)];
    if (hunk) next = { before: Number(hunk[1]), after: Number(hunk[2]) };
    if (line.startsWith('diff --git ')) next = undefined;
    if (!next && (!line || SAID_ELSEWHERE.test(line))) continue;
    if (!next || hunk || line.startsWith('\\')) lines.push({ kind: 'note', text: line });
    else if (line.startsWith('+')) lines.push({ kind: 'added', number: next.after++, text });
    else if (line.startsWith('-')) lines.push({ kind: 'removed', number: next.before++, text });
    else {
      next.before++;
      lines.push({ kind: 'same', number: next.after++, text });
    }
  }
  return lines;
}
