import markdownIt, { type MarkdownIt, type Token } from 'markdown-it';
import { hasMarker, mayHaveFence } from '../system/markdown.js';
import { mapBlocks } from './blocks.js';

/** Inline code, or a link in angle brackets. A backslash in either would show. */
const VERBATIM = /((?<![`\\])(?:`[^`]{1,1000}`|``(?:[^`]|`(?!`)){1,1000}``)(?!`)|<https?:\/\/[^\s<>]+>)/;
/** Characters that Markdown would take for emphasis or for an escape, and so hide. */
const LITERAL_MARKS = new RegExp(
  [
    // A URL is matched only to be skipped.
    /https?:\/\/\S+/,
    // 2*3*4, x**2 and COUNT(*)
    /(?<=[A-Za-z\d)])\*(?=[A-Za-z\d(])|(?<=[A-Za-z\d)])\*\*(?=\d)|(?<=\()\*(?=\))/,
    // src/**/*.ts
    /(?<=\/)\*\*(?=\/)|(?<=\/)\*(?=[./])/,
    // __init__, __FILE__ and _index_.md
    /(?<![\w\\])__(?:[a-z\d]+(?:_[a-z\d]+)*|[A-Z\d]+(?:_[A-Z\d]+)*)__(?!\w)/,
    /(?<![\w\\])_{1,2}[A-Za-z\d]+(?:_[A-Za-z\d]+)*_{1,2}(?=[./]\w)/,
    // C:\Users\.config\*.txt
    /\\(?=[._*])(?<=\b[A-Z]:(?:\\\S{0,260})?\\)\*?/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
const LIVE_TOKENS = ['html_block', 'html_inline', 'image'];

let viewer: MarkdownIt | undefined;

/** Markdown in which HTML and images are text, and `__init__.py` and `2*3*4` keep their marks. Code is left as it is. */
export function inertMarkdown(text: string): string {
  if (!/[<*_\\]|!\[/.test(text)) return text;
  const escaped = mayHaveFence(text)
    ? mapBlocks(text, (block, kind) => (kind === 'code' ? block : outsideCode(block)))
    : outsideCode(text);
  const everywhere = escapeLive(escaped);
  // A viewer may not treat every backtick span as code, for example one that crosses a table cell's border.
  return everywhere === escaped || viewed(escaped).some(isLive) ? everywhere : escaped;
}

/** `inertMarkdown` for consecutive units. Lists, tables and code may continue across units. Open code is closed. */
export function* inertPassages(texts: Iterable<string>): Generator<string> {
  let fence: string | undefined;
  let followsRow: boolean | undefined;
  for (const text of texts) {
    // Units are escaped separately, so one with code or HTML must not join the list or paragraph before it.
    const hasFence = mayHaveFence(text);
    const isPlain = !hasFence && escapeLive(text) === text;
    const opening = fence ? `${fence}\n` : '';
    const whole = inertMarkdown(opening + (fence || isPlain || followsRow === undefined ? text : text.trimStart()));
    const goesOn = !fence && followsRow && isRow(text) && (isPlain || (!hasFence && text.startsWith('|')));
    const start = goesOn || fence || followsRow === undefined ? '' : '\n';
    yield `${start}${goesOn ? escapeLive(whole) : whole.slice(opening.length)}\n`;
    fence = openFence(whole);
    followsRow = isRow(text.slice(text.lastIndexOf('\n') + 1));
  }
  if (fence) yield `${fence}\n`;
}

const isRow = (line: string): boolean => line.startsWith('|') || hasMarker(line);

/** The code fence that is still open at the end of the text. One inside a list or a block quote closes with it. */
function openFence(text: string): string | undefined {
  if (!mayHaveFence(text)) return undefined;
  const last = viewed(`${text}\n\nafter`).at(-1);
  return last?.type === 'fence' ? last.markup : undefined;
}

function outsideCode(text: string): string {
  return text
    .split(VERBATIM)
    .map((piece, index) => (index % 2 ? piece : escapeMarks(escapeLive(piece))))
    .join('');
}

function escapeMarks(text: string): string {
  return text.replace(LITERAL_MARKS, (marks) => (marks.startsWith('http') ? marks : marks.replace(/[*_\\]/g, '\\$&')));
}

/** The tokens that a Markdown viewer with HTML enabled would see. */
function viewed(text: string): Token[] {
  viewer ??= markdownIt({ html: true });
  return viewer.parse(text, {});
}

function isLive({ type, children }: Token): boolean {
  return LIVE_TOKENS.includes(type) || (children ?? []).some(isLive);
}

/** With a backslash before whatever could open an HTML tag or an image, unless it has one. */
function escapeLive(text: string): string {
  return text.replace(/(?<!\\)((?:\\\\)*)(<(?=[A-Za-z/!?])|(?<=!)\[)/g, '$1\\$2');
}
