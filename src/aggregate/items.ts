export interface Mention {
  name: string;
  note: string;
}

const LIST_LINE = /^ ?(?:[-*+•]\s+|\d{1,9}(?:[.)]\s+|[、）]\s*))(\S.*)$/;
const FENCE = /^\s*(`{3,}|~{3,})/;
const RULE = /^\s*([-*_])(\s*\1){2,}\s*$/;

/** Splits data into its items, which are the top-level list lines, and everything else. */
export function splitItems(text: string): { mentions: Mention[]; prose: string } {
  const mentions: Mention[] = [];
  const prose: string[] = [];
  let fence: string | undefined;
  let last: Mention | undefined;
  for (const line of text.split('\n')) {
    const content = fence || RULE.test(line) ? undefined : LIST_LINE.exec(line)?.[1];
    const marker = FENCE.exec(line)?.[1];
    if (content) {
      last = mentionOf(content);
      mentions.push(last);
    } else if (last && !marker && /^(\t| {2})\s*\S/.test(line)) {
      last.note = `${last.note} ${line.trim()}`.trim();
    } else {
      if (marker && !fence) fence = marker;
      else if (fence && marker?.startsWith(fence) && line.trim() === marker) fence = undefined;
      if (line.trim()) last = undefined;
      prose.push(line);
    }
  }
  return { mentions, prose: prose.join('\n').replace(/^\n+/, '').trimEnd() };
}

function mentionOf(content: string): Mention {
  // `**Name:** note` is as common as `**Name**: note`.
  const text = content.trim().replace(/^(\*{1,3}|_{1,3})([^*_]+?)([:：])\1/, '$1$2$1$3 ');
  const colon = /:(\s|$)|：/.exec(text);
  const name = colon?.index ? text.slice(0, colon.index).trim() : text;
  const note = colon?.index ? text.slice(colon.index + 1).trim() : '';
  return { name: /^(\*{1,3}|_{1,3}|`)(.+)\1$/.exec(name)?.[2] ?? name, note };
}

/**
 * Equal for names that differ only in spacing, punctuation, case, width or emphasis.
 * Marks that carry meaning stay: `C`, `C++` and `C#` differ, and so do `3.5` and `35`.
 */
export function itemKey(name: string): string {
  const folded = name.normalize('NFKC').toLowerCase().trim();
  const key = folded.replace(/(?:(?![#%])[\p{P}\p{Cf}\s`~])+/gu, (marks, at: number) => {
    const [before = '', after = ''] = [folded[at - 1], folded[at + marks.length]];
    if (!/\d/.test(after)) return '';
    if (/\d/.test(before)) return marks.trim() || ' ';
    return /(^|\s)[-.]$/.test(before + marks) ? marks.slice(-1) : '';
  });
  return key || folded;
}
