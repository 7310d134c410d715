import widthOfAnyText from 'string-width';

/** What most tables are made of: ASCII, a dash, and two columns each for common Chinese and our marks. */
const NARROW = /[\x20-\x7e—…]/g;
const ALL_WIDE = /^[\u4e00-\u9fff：✅⏳❌🔄]*$/u;

/** Terminal columns. The library takes a tenth of a second to ready its emoji tables, and is asked only when it must be. */
export function stringWidth(text: string): number {
  const rest = text.replace(NARROW, '');
  return ALL_WIDE.test(rest) ? text.length - rest.length + 2 * [...rest].length : widthOfAnyText(text);
}
