const LINK = /\[([^[\]]+)\]\(((?:[^()\s]|\([^()\s]*\))+)\)/g;
/** Underscores are part of the name in `__init__`, `__FILE__` and `_index_.md`. */
const EMPHASIS =
  /(?<![\w*])(?:(\*{1,3}|`)(?=[^\s*])([^*`]+)(?<!\s)\1|(?!__(?:[a-z\d]+|[A-Z\d]+)__)(_{1,3})(?=[^\s_])([^*_`]+)\3(?![./]\w))(?![\w*])/g;

/** A separator inside code, brackets or quotation marks is part of the name. */
const ENCLOSED = /`[^`]{1,200}`|\[[^[\]]{1,200}\]|\([^()]{1,200}\)|"[^"]{1,200}"|“[^“”]{1,200}”|《[^《》]{1,200}》/;
const COLON = /:(?=\s|$)|：/;
/** Not a hyphen, and not the dash of a range such as `1914 – 1918`. */
const DASH = /(?!(?<=\d)\s?[-–—]\s?\d)(?:\s[\p{Pd}−]{1,3}(?=\s)|\s–(?!\d)|(?<!\s)–(?=\s)|\s?—{1,2})/u;
const SEPARATOR = new RegExp(`${ENCLOSED.source}|(${COLON.source})|(${DASH.source})`, 'gu');

/** Splits an item's first line, given without its marker. */
export function nameAndNote(line: string): { name: string; note: string } {
  // `**Name:** note` is as common as `**Name**: note`.
  const text = line.trim().replace(/^(\*{1,3}|_{1,3})([^*_]+?)([:：])\1/, '$1$2$1$3 ');
  const separator = separatorIn(text);
  const written = separator ? text.slice(0, separator.index) : text;
  const note = separator ? text.slice(separator.index + separator[0].length).trim() : '';
  if (!/[[*_`]/.test(written)) return { name: written.trim(), note };
  // Two sources that link one name to different pages still mean one thing.
  const targets: string[] = [];
  const name = written.replace(LINK, (_link, label: string, target: string) => {
    targets.push(target);
    return label;
  });
  return { name: withoutEmphasis(name).trim(), note: [note, ...targets].join(' ').trim() };
}

/** The first colon, or else the first dash: `Kyoto - Nara line: slow` is not about Kyoto. A dash after a bold name wins. */
function separatorIn(text: string): RegExpExecArray | undefined {
  let dash: RegExpExecArray | undefined;
  SEPARATOR.lastIndex = 0;
  for (let match = SEPARATOR.exec(text); match; match = SEPARATOR.exec(text)) {
    if (match.index === 0) continue;
    if (match[1]) return match;
    if (!match[2] || dash) continue;
    dash = match;
    if (/^\*\*[^*]+\*\*$/.test(text.slice(0, match.index))) break;
  }
  return dash;
}

function withoutEmphasis(text: string): string {
  return text.replace(EMPHASIS, '$2$4').replace(EMPHASIS, '$2$4');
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
    if (marks.includes('__')) return '__';
    if (!/\d/.test(after)) return '';
    if (/\d/.test(before)) return marks.trim() || ' ';
    return /(^|\s)[-.]$/.test(before + marks) ? marks.slice(-1) : '';
  });
  return key || folded;
}
