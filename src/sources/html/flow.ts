// Text is put together loosely, with spare spaces and line ends, and `tidy` removes those.

export const BLOCK = '\n\n';
/** Control characters, which `cleaned` takes out of a page's own text, stand for what `tidy` must not touch. */
export const [KEPT_SPACE, KEPT_LINE_END, ANCHOR] = ['\x01', '\x02', '\x03'];
/** A line end, unless there is one already. */
export const LINE = '\x04';

/** Without controls, soft hyphens and spaces of no width, which would hide a word from a search. */
export function cleaned(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
  return text.replace(/[\x00-\x08\xad\u200b\ufeff]|\u034f/g, '');
}

export function collapsed(text: string): string {
  return cleaned(text).replace(/[ \t\r\n\f\xa0]+/g, ' ');
}

export function kept(text: string): string {
  return text.replaceAll(' ', KEPT_SPACE).replaceAll('\n', KEPT_LINE_END);
}

const SPACES = new RegExp(`[ \n${LINE}]{2,}|${LINE}`, 'g');

export function tidy(text: string): string {
  return text
    .replace(SPACES, (run) => {
      const first = run.indexOf('\n');
      return first !== run.lastIndexOf('\n') ? BLOCK : first >= 0 || run.includes(LINE) ? '\n' : ' ';
    })
    .trim();
}

export function finished(text: string): string {
  return tidy(text).replaceAll(KEPT_SPACE, ' ').replaceAll(KEPT_LINE_END, '\n');
}

export function inOneLine(text: string): string {
  return finished(text).replace(/\s+/g, ' ');
}

/** With `first` before its first line, and `rest` before the others. */
export function indented(text: string, first: string, rest: string): string {
  const lines = text.replaceAll(KEPT_LINE_END, KEPT_LINE_END + kept(rest)).split('\n');
  return lines.map((line, index) => (line ? kept(index ? rest : first) + line : rest.trim())).join('\n');
}

const LINES = new RegExp(`[^\n${LINE}]+`, 'g');

/** A mark never runs over a line's end, so that a line quoted alone still has it. */
export function eachLine(text: string, mark: (line: string) => string): string {
  return text.replace(LINES, (line) => mark(line));
}

/** Changes the text, if there is any, and leaves the spaces and line ends around it. */
export function inside(text: string, change: (inner: string) => string): string {
  const isSpace = (at: number): boolean => text[at] === LINE || text[at]?.trim() === '';
  let [start, end] = [0, text.length];
  while (isSpace(start)) start++;
  while (end > start && isSpace(end - 1)) end--;
  return start === end ? text : text.slice(0, start) + change(text.slice(start, end)) + text.slice(end);
}

const LINE_ENDS = new RegExp(`\n?${LINE}+`, 'g');

/** Text whose spaces and line ends matter, as a block of code. */
export function fenced(text: string, language: string): string {
  const lines = text.replace(LINE_ENDS, '\n').replace(/^\n+/, '').trimEnd();
  const fence = lines.includes('```') ? '````' : '```';
  return lines && BLOCK + kept([fence + language, lines, fence].join('\n')) + BLOCK;
}
