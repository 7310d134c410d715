const RULE = /^\|[-:| ]*-[-:| ]*$/;

/**
 * The lines that `text` lacks if it starts inside a Markdown table. `earlier` gives the text before it, the nearest
 * part first, and is read no further than to the table's head.
 */
export function tableHeadFor(text: string, earlier: Iterable<string>): string {
  const [first = '', second = ''] = text.split(/\r?\n/, 2);
  if (!first.startsWith('|') || RULE.test(second)) return '';
  for (const part of earlier) {
    const lines = part.trimEnd().split(/\r?\n/);
    if (RULE.test(first)) return `${lines.at(-1)}\n`;
    const at = lines.findLastIndex((line) => RULE.test(line) || !line.startsWith('|'));
    if (at > 0) return RULE.test(lines[at] ?? '') ? `${lines[at - 1]}\n${lines[at]}\n` : '';
  }
  return '';
}
