export interface Mention {
  name: string;
  note: string;
  /** Its lines as they stand. */
  written: string;
}

const LIST_LINE = /^ ?(?:[-*+•－＊＋]\s+|[\d０-９]{1,9}(?:[.)．]\s+|[、）]\s*|[.．](?=\p{Script=Han})))(\S.*)$/su;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
const RULE = /^ ?(?:-[-\s]{2,}|\*[*\s]{2,})$/;
const CONTINUATION = /^(?:[\t\u3000]| {2})\s*\S/;
const LINK = /\[([^[\]]+)\]\(((?:[^()\s]|\([^()\s]*\))+)\)/g;
const EMPHASIS = /(?<![\w*])(\*{1,3}|_{1,3}|`)(?=[^\s*_])([^*_`]+)\1(?![\w*])/g;

/** The items of a text, which are its top-level list lines, and whether it has anything else. */
export function splitItems(text: string): { mentions: Mention[]; hasProse: boolean } {
  const mentions: Mention[] = [];
  let hasProse = false;
  let fence: string | undefined;
  let last: Mention | undefined;
  for (const line of text.split(/\r\n?|\n/)) {
    const content = fence || RULE.test(line) ? undefined : LIST_LINE.exec(line)?.[1];
    if (content) {
      last = mentionOf(content);
      mentions.push(last);
    } else if (last && CONTINUATION.test(line) && !FENCE.test(line)) {
      last.note += `${last.note ? ' ' : ''}${line.trim()}`;
      last.written += `\n${line}`;
    } else if (line.trim()) {
      fence = fenceAfter(line, fence);
      last = undefined;
      hasProse = true;
    }
  }
  return { mentions, hasProse };
}

/** The code fence that is open after a line, given the one that was open before it. */
export function fenceAfter(line: string, open: string | undefined): string | undefined {
  const marker = FENCE.exec(line)?.[1];
  if (!open) return marker;
  return marker?.startsWith(open) && line.trim() === marker ? undefined : open;
}

/** A blank line between two of these would split a list or a table. */
export function isRow(line: string): boolean {
  return line.startsWith('|') || isItemLine(line);
}

export function isItemLine(line: string): boolean {
  return LIST_LINE.test(line);
}

function mentionOf(content: string): Mention {
  // `**Name:** note` is as common as `**Name**: note`.
  const text = content.trim().replace(/^(\*{1,3}|_{1,3})([^*_]+?)([:：])\1/, '$1$2$1$3 ');
  const colon = /:(\s|$)|：/.exec(text);
  const written = colon?.index ? text.slice(0, colon.index) : text;
  const note = colon?.index ? text.slice(colon.index + 1).trim() : '';
  // Two sources that link one name to different pages still mean one thing.
  const targets: string[] = [];
  const name = written.replace(LINK, (_link, label: string, target: string) => {
    targets.push(target);
    return label;
  });
  return { name: withoutEmphasis(name).trim(), note: [note, ...targets].join(' ').trim(), written: content };
}

function withoutEmphasis(text: string): string {
  return text.replace(EMPHASIS, '$2').replace(EMPHASIS, '$2');
}

/**
 * Equal for names that differ only in spacing, punctuation, case, width or emphasis. Marks that carry meaning stay:
 * `C`, `C++` and `C#` differ, and so do `3.5` and `35`, `A*` and `A`, and any two addresses.
 */
export function itemKey(name: string): string {
  if (/^https?:\/\/\S+$/i.test(name)) return name.replace(/\/$/, '');
  const folded = withoutEmphasis(name.normalize('NFKC'))
    .toLowerCase()
    .replace(/[\p{Pd}−]/gu, '-')
    .trim();
  const key = folded.replace(/(?:(?![#%])[\p{P}\p{Cf}\p{Variation_Selector}\s`~])+/gu, (marks, at: number) => {
    const [before = '', after = ''] = [folded[at - 1], folded[at + marks.length]];
    const followsLoneLetter = /(?:^|\s)[a-z]$/.test(folded.slice(Math.max(0, at - 2), at));
    const grade = followsLoneLetter && /^(?:\*|-+(?=\s|$))/.exec(marks + after)?.[0];
    if (grade) return grade;
    if (!/\d/.test(after)) return '';
    if (/\d/.test(before)) return marks.trim() || ' ';
    return /(^|\s)[-.]$/.test(before + marks) ? marks.slice(-1) : '';
  });
  return key || folded;
}
