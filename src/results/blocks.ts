import markdownIt, { type MarkdownIt, type Token } from 'markdown-it';
import { LIST_MARKER } from '../system/markdown.js';

/** Some lines of a text, counted from 0. `to` is the line after the last. */
interface Block {
  /** An `item` is a top-level list item with what is nested in it, up to any code. A table's first row is a `heading`. */
  kind: 'item' | 'heading' | 'paragraph' | 'row' | 'code';
  from: number;
  to: number;
}

const KINDS: Record<string, Block['kind']> = {
  list_item_open: 'item',
  heading_open: 'heading',
  paragraph_open: 'paragraph',
  tr_open: 'row',
  fence: 'code',
};

/** Any marker but a plain `- `, unless the line is a rule such as `* * *`. */
const OTHER_MARKER = new RegExp(
  String.raw`(?<![^\n])(?!- \S| ?[-*][-* \t]*(?![^\n]))(?: ?|([ \t]{2,}|\t))${LIST_MARKER}(?=\S)`,
  'gu',
);
const WIDE_INDENT = /(?<![^\n])\u3000/g;

let parser: MarkdownIt | undefined;

/** The blocks of some Markdown, in order and without overlap. Only `\n` ends a line. Rules and blank lines are in none. */
export function blocksOf(text: string): Block[] {
  parser ??= blockParser();
  const tokens: Token[] = [];
  // With one marker for all, `•` and `２、` start items, and a list that starts at 2 may follow a line of prose.
  const plain = text.replaceAll('\r', ' ').replace(WIDE_INDENT, '  ').replace(OTHER_MARKER, '$1- ');
  parser.block.parse(plain, parser, {}, tokens);

  const blocks: Block[] = [];
  for (const [index, { type, level, map }] of tokens.entries()) {
    const kind = tokens[index - 1]?.type === 'thead_open' ? 'heading' : KINDS[type];
    if (!kind || !map || (kind === 'item' && level > 1)) continue;
    const [from, to] = map;
    const last = blocks.at(-1);
    if (last && from < last.to) {
      if (kind !== 'code') continue;
      last.to = from;
      if (last.from === from) blocks.pop();
    }
    blocks.push({ kind, from, to });
  }
  return blocks;
}

/** The text with each block's lines replaced by what `change` makes of them. */
export function mapBlocks(text: string, change: (block: string, kind: Block['kind']) => string): string {
  const lines = text.split('\n');
  const done: string[] = [];
  let next = 0;
  for (const { kind, from, to } of blocksOf(text)) {
    while (next < from) done.push(lines[next++] ?? '');
    next = to;
    while (next > from + 1 && !lines[next - 1]?.trim()) next--;
    done.push(change(lines.slice(from, next).join('\n'), kind));
  }
  return done.concat(lines.slice(next)).join('\n');
}

function blockParser(): MarkdownIt {
  // Models indent prose and lists, so indentation alone does not make code.
  const made = markdownIt().disable(['code', 'reference']);
  // In CommonMark, a closing remark right below a list would be part of the last item.
  made.block.ruler.before(
    'paragraph',
    'outdent',
    (state, line, _end, isProbe) => isProbe && (state.sCount[line] ?? 0) < state.blkIndent,
    { alt: ['paragraph'] },
  );
  // Only types and line ranges are read. Full tokens with their text take several times as long to make.
  made.block.State = class extends made.block.State {
    override push(type: string, _tag: string, nesting: number): Token {
      if (nesting < 0) this.level--;
      const token = { type, level: this.level, map: null, content: '', markup: '', children: null, hidden: false };
      if (nesting > 0) this.level++;
      this.tokens.push(token as Token);
      return token as Token;
    }

    override getLines(): string {
      return '';
    }
  };
  return made;
}
