import { t } from '../system/language.js';
import { clip } from '../system/text.js';
import { TemplateError } from './limits.js';
import { strip } from './strings.js';

interface Token {
  /** A `mark` is an operator, a bracket or a tag's delimiter. A `string` holds its text with the escapes read. */
  type: 'text' | 'mark' | 'name' | 'string' | 'integer' | 'float' | 'end';
  text: string;
  start: number;
  end: number;
}

const TAG_START = /\{([{%#])([-+]?)/g;
const RAW_START = /\s*raw\s*(-?)%\}/y;
const RAW_END = /\{%([-+]?)\s*endraw\s*([-+]?)%\}/g;
const COMMENT_END = /(-?)#\}/g;
const TAG_END = { '{{': /(-?)\}\}/y, '{%': /([-+]?)%\}/y };
const SPACE = /\s*/y;
const CODE: [Token['type'], RegExp][] = [
  ['float', /(?<!\.)\d(?:_?\d)*(?:(?:\.\d(?:_?\d)*)?e[+-]?\d(?:_?\d)*|\.\d(?:_?\d)*)/iy],
  ['integer', /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy],
  ['name', /[\p{XID_Start}_]\p{XID_Continue}*/uy],
  ['string', /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/sy],
  ['mark', /\*\*|\/\/|[=!<>]=|[-+*/%~()[\]{}<>=.:|,]/y],
];
const ESCAPES: Record<string, string> = {
  ...{ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' },
  ...{ '\n': '', '\\': '\\', "'": "'", '"': '"' },
};

/** A source's tokens, with a cursor. */
export class Tokens {
  private readonly source: string;
  private readonly list: Token[] = [];
  private offset = 0;
  private index = 0;

  constructor(source: string, as: 'template' | 'expression') {
    this.source = source;
    if (as === 'expression') this.scanCode();
    else while (this.offset < source.length) this.scanTextAndTag();
  }

  peek(ahead = 0): Token {
    return this.list[this.index + ahead] ?? { type: 'end', text: '', start: this.offset, end: this.offset };
  }

  next(): Token {
    this.index++;
    return this.peek(-1);
  }

  /** Whether a mark or a keyword comes next. */
  sees(word: string, ahead = 0): boolean {
    const { type, text } = this.peek(ahead);
    return text === word && (type === 'mark' || type === 'name');
  }

  skip(word: string): boolean {
    if (!this.sees(word)) return false;
    this.index++;
    return true;
  }

  expect(word: string): void {
    if (!this.skip(word)) this.unexpected(`"${word}"`);
  }

  expectName(): string {
    return this.peek().type === 'name' ? this.next().text : this.unexpected(t`a name`);
  }

  /** The source from a token to the last one taken. */
  since(first: Token): string {
    return this.source.slice(first.start, this.peek(-1).end);
  }

  unexpected(wanted: string): never {
    const { type, start, end } = this.peek();
    this.fail(
      t`expected ${wanted}, got ${type === 'end' ? t`the end` : `"${clip(this.source.slice(start, end), 40)}"`}`,
    );
  }

  fail(message: string, at = this.peek().start): never {
    throw new TemplateError('syntax', placeOf(this.source, at) + message);
  }

  private scanTextAndTag(): void {
    const start = this.offset;
    const tag = this.match(TAG_START);
    if (!tag) this.offset = this.source.length;
    this.addText(start, tag);
    if (!tag) return;

    const unclosed = (what: string): never => this.fail(t`this ${what} is never closed`, tag.index);
    const raw = tag[1] === '%' && this.match(RAW_START);
    if (raw) {
      this.trimAfter(raw[1]);
      const body = this.offset;
      const end = this.match(RAW_END) ?? unclosed('{% raw %}');
      this.addText(body, end, end[1]);
      this.trimAfter(end[2]);
    } else if (tag[1] === '#') {
      this.trimAfter((this.match(COMMENT_END) ?? unclosed('{#'))[1]);
    } else {
      const open = tag[1] === '{' ? '{{' : '{%';
      this.add('mark', open, tag.index);
      const end = this.scanCode(TAG_END[open]) ?? unclosed(open);
      this.add('mark', end[0].slice(-2), end.index);
      this.trimAfter(end[1]);
    }
  }

  /** Inside brackets `}}` closes two dicts and not the tag. */
  private scanCode(tagEnd?: RegExp): RegExpExecArray | null {
    let brackets = 0;
    while (this.match(SPACE) && this.offset < this.source.length) {
      const end = tagEnd && brackets <= 0 && this.match(tagEnd);
      if (end) return end;
      const { type, text } = this.scanToken();
      if (type === 'mark') brackets += Number('([{'.includes(text)) - Number(')]}'.includes(text));
    }
    return null;
  }

  private scanToken(): Token {
    const start = this.offset;
    for (const [type, pattern] of CODE) {
      const text = this.match(pattern)?.[0];
      if (text) return this.add(type, type === 'string' ? this.unescape(text.slice(1, -1)) : text, start);
    }
    const [character = ''] = this.source.slice(start, start + 2);
    this.fail(`'"`.includes(character) ? t`a string is never closed` : strayCharacter(character), start);
  }

  private unescape(body: string): string {
    return body.replace(
      /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[0-7]{1,3}|.)/gs,
      (whole, code) => {
        if (/^[xuUN]$/.test(code))
          this.fail(t`${whole} is not a whole escape: write \\\\ for a backslash`, this.offset);
        if (/^[xuU]/.test(code)) return String.fromCodePoint(Number.parseInt(code.slice(1), 16));
        return /^[0-7]/.test(code) ? String.fromCodePoint(Number.parseInt(code, 8)) : (ESCAPES[code] ?? whole);
      },
    );
  }

  private addText(start: number, tag: RegExpExecArray | null, sign = tag?.[2]): void {
    const text = this.source.slice(start, tag?.index);
    const kept = sign === '-' ? strip(text, 'end') : text;
    if (kept) this.add('text', kept, start);
  }

  private add(type: Token['type'], text: string, start: number): Token {
    const token = { type, text, start, end: this.offset };
    this.list.push(token);
    return token;
  }

  private trimAfter(sign: string | undefined): void {
    if (sign === '-') this.match(SPACE);
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.offset;
    const match = pattern.exec(this.source);
    if (match) this.offset = pattern.lastIndex;
    return match;
  }
}

/** The `template line N: ` prefix of an error message. Empty for a source of one line. */
export function placeOf(source: string, offset: number): string {
  return source.includes('\n') ? t`template line ${source.slice(0, offset).split('\n').length}: ` : '';
}

function strayCharacter(character: string): string {
  const code = `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
  if (/\p{C}/u.test(character)) return t`unexpected invisible character ${code}`;
  if ('&!'.includes(character)) return t`unexpected "${character}": the operators are and, or, not`;
  return t`unexpected "${character}"${character > '~' ? t` (${code}): outside strings, use ASCII quotes and punctuation` : ''}`;
}
