import { extname } from 'node:path';

export interface Token {
  kind: 'word' | 'literal' | 'sign';
  /** A string has the same text in any quotes. */
  text: string;
  line: number;
}

const HASH_COMMENTS = /^\.(py|rb|sh|bash|bats|pl|t|exs?|r|jl|ya?ml|toml|cfg|ini)$/i;
const QUOTED = String.raw`"""[^]*?"""|'''[^]*?'''|"(?:\\[^]|[^"\\\n])*"|\x60(?:\\[^]|[^\x60\\])*\x60`;
const SINGLE = String.raw`'(?:\\[^]|[^'\\\n])*'`;
/** Only where a value can start, since a slash also divides. */
const PATTERN = String.raw`(?<=[(,=:[!&|?]\s{0,20})/(?![/*])(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\\n[]){1,500}/[a-z]*`;
const CONSTANT = /^(true|false|null|undefined|nil|None|True|False|NaN|Infinity)$/;

const scanner = (comment: string, literal: string): RegExp =>
  new RegExp(
    String.raw`(${comment})|(${literal}|\d[\w.]*)|([\p{L}_$][\p{L}\p{N}_$]*)|[=!]==?|[<>]=|=>|&&|\|\||\S`,
    'gu',
  );
const SLASHES = String.raw`//.*|/\*[^]*?(?:\*/|$)`;
const SCANNERS = {
  hash: scanner(String.raw`(?<![$\w{])#.*`, `${QUOTED}|${SINGLE}`),
  // A lone quote starts a lifetime.
  rust: scanner(SLASHES, String.raw`"(?:\\[^]|[^"\\])*"|'(?:\\.[^']{0,8}|[^'\\])'`),
  slashes: scanner(SLASHES, `${QUOTED}|${SINGLE}|${PATTERN}`),
};

/** Source in any usual language, without its comments and its layout. */
export function tokensOf(path: string, source: string): Token[] {
  const extension = extname(path);
  const hasHashes = HASH_COMMENTS.test(extension) || (!extension && source.startsWith('#!'));
  const tokens: Token[] = [];
  let [line, lineEnd] = [0, source.indexOf('\n')];
  for (const match of source.matchAll(SCANNERS[hasHashes ? 'hash' : extension === '.rs' ? 'rust' : 'slashes'])) {
    for (; lineEnd >= 0 && lineEnd < match.index; line++) lineEnd = source.indexOf('\n', lineEnd + 1);
    const [text, comment, literal, word] = match;
    if (comment) continue;
    if (literal) tokens.push({ kind: 'literal', text: unquoted(text), line });
    else tokens.push({ kind: !word ? 'sign' : CONSTANT.test(word) ? 'literal' : 'word', text, line });
  }
  // Formatters add and drop the quotes of a key.
  return tokens.map((token, at) =>
    tokens[at + 1]?.text === ':' && /^[{,]$/.test(tokens[at - 1]?.text ?? '') && /^"[a-z_$][\w$]*"$/i.test(token.text)
      ? { ...token, kind: 'word', text: token.text.slice(1, -1) }
      : token,
  );
}

/** Formatters add and drop these signs. */
export function textOf(tokens: Token[]): string {
  return tokens.flatMap(({ text }) => (/^[,;()\\]$/.test(text) ? [] : text)).join(' ');
}

function unquoted(literal: string): string {
  if (!/^["'`]/.test(literal)) return literal;
  const quotes = /^("""|'{3})/.test(literal) ? 3 : 1;
  return `"${literal.slice(quotes, -quotes).replace(/\\(?=["'`])|\r/g, '')}"`;
}
