// Jinja's grammar, from the loosest operator to the tightest. nunjucks' differs in precedence and in string escapes,
// and has no slices, tuples or chained `if`s.

import { t } from '../system/language.js';
import type { Tokens } from './lexer.js';
import { descend } from './limits.js';
import { type ARITHMETIC, COMPARISONS } from './operators.js';
import { exactInteger, Float, table, type Value } from './values.js';

/** Every node keeps its operands in `of`, so that one walk serves them all. */
export type Expression =
  | { kind: 'literal'; value: Value; of: [] }
  | { kind: 'name'; name: string; of: [] }
  | { kind: 'list' | 'tuple'; of: Expression[] }
  | { kind: 'dict'; of: Pair[] }
  | { kind: 'item'; label: string; of: [target: Expression, key: Expression] }
  | { kind: 'slice'; of: [target: Expression, ...bounds: Expression[]] }
  | { kind: 'not' | 'negative' | 'positive'; of: [Expression] }
  | { kind: 'and' | 'or'; of: [Expression, Expression] }
  | { kind: 'arithmetic'; sign: keyof typeof ARITHMETIC; of: [Expression, Expression] }
  | { kind: 'comparison'; signs: Comparison[]; of: [Expression, ...Expression[]] }
  | { kind: 'choice'; of: [test: Expression, yes: Expression, no?: Expression] }
  | CallArguments;

/** `keywords` has an entry for each argument, null for a positional one. */
export interface CallArguments {
  kind: 'filter' | 'test' | 'method' | 'function';
  name: string;
  keywords: (string | null)[];
  of: [subject: Expression, ...args: Expression[]];
}
type Pair = { kind: 'tuple'; of: [key: Expression, value: Expression] };
type Comparison = keyof typeof COMPARISONS;

export const CONSTANTS: ReadonlyMap<string, Value> = table({
  true: true,
  True: true,
  false: false,
  False: false,
  none: null,
  None: null,
});
const PRECEDENCE = [['+', '-'], ['~'], ['*', '/', '//', '%'], ['**']] as const;
const SIGNS = Object.keys(COMPARISONS) as Comparison[];

export function parseExpression(tokens: Tokens): Expression {
  return descend(() => {
    let node = parseOr(tokens);
    while (tokens.skip('if')) {
      const test = parseOr(tokens);
      node = { kind: 'choice', of: tokens.skip('else') ? [test, node, parseExpression(tokens)] : [test, node] };
    }
    return node;
  });
}

/** One expression, or several with commas between. */
export function parseTuple(tokens: Tokens, parseItem = parseExpression): Expression {
  const first = parseItem(tokens);
  if (!tokens.sees(',')) return first;
  const items = [first];
  while (tokens.skip(',') && ![')', '}}', '%}'].some((end) => tokens.sees(end))) items.push(parseItem(tokens));
  return { kind: 'tuple', of: items };
}

export function parseOr(tokens: Tokens): Expression {
  let node = parseAnd(tokens);
  while (tokens.skip('or')) node = { kind: 'or', of: [node, parseAnd(tokens)] };
  return node;
}

function parseAnd(tokens: Tokens): Expression {
  let node = parseNot(tokens);
  while (tokens.skip('and')) node = { kind: 'and', of: [node, parseNot(tokens)] };
  return node;
}

function parseNot(tokens: Tokens): Expression {
  return tokens.skip('not') ? { kind: 'not', of: [descend(() => parseNot(tokens))] } : parseComparison(tokens);
}

function parseComparison(tokens: Tokens): Expression {
  const operands: [Expression, ...Expression[]] = [parseArithmetic(tokens, 0)];
  const signs: Comparison[] = [];
  for (;;) {
    const negated = tokens.sees('in', 1) && tokens.skip('not');
    const sign = SIGNS.find((candidate) => tokens.skip(candidate));
    if (!sign) return signs.length ? { kind: 'comparison', signs, of: operands } : operands[0];
    signs.push(negated ? 'not in' : sign);
    operands.push(parseArithmetic(tokens, 0));
  }
}

function parseArithmetic(tokens: Tokens, level: number): Expression {
  const signs = PRECEDENCE[level];
  if (!signs) return parseFilters(tokens, parseSigned(tokens));
  let node = parseArithmetic(tokens, level + 1);
  for (;;) {
    const sign = signs.find((candidate) => tokens.skip(candidate));
    if (!sign) return node;
    node = { kind: 'arithmetic', sign, of: [node, parseArithmetic(tokens, level + 1)] };
  }
}

function parseFilters(tokens: Tokens, subject: Expression): Expression {
  let node = subject;
  for (;;) {
    if (tokens.skip('|')) node = parseCall(tokens, 'filter', tokens.expectName(), node);
    else if (tokens.skip('is')) node = parseTest(tokens, node);
    else return node;
  }
}

function parseTest(tokens: Tokens, subject: Expression): Expression {
  const negated = tokens.skip('not');
  const name = tokens.expectName();
  const hasBareArgument =
    tokens.sees('[') ||
    tokens.sees('{') ||
    (!['mark', 'end'].includes(tokens.peek().type) && !['and', 'or', 'else', 'if'].some((word) => tokens.sees(word)));
  const test: CallArguments = hasBareArgument
    ? { kind: 'test', name, keywords: [null], of: [subject, parsePostfix(tokens)] }
    : parseCall(tokens, 'test', name, subject);
  return negated ? { kind: 'not', of: [test] } : test;
}

function parseSigned(tokens: Tokens): Expression {
  const kind = tokens.skip('-') ? 'negative' : tokens.skip('+') && 'positive';
  return kind ? { kind, of: [descend(() => parseSigned(tokens))] } : parsePostfix(tokens);
}

function parsePostfix(tokens: Tokens): Expression {
  const first = tokens.peek();
  let node = parsePrimary(tokens);
  for (;;) {
    if (tokens.skip('.')) {
      const key = tokens.peek().type === 'integer' ? Number(tokens.next().text) : tokens.expectName();
      node = tokens.sees('(')
        ? parseCall(tokens, 'method', String(key), node)
        : { kind: 'item', label: tokens.since(first), of: [node, literal(key)] };
    } else if (tokens.skip('[')) {
      const [key, ...bounds] = parseSubscript(tokens);
      node = bounds.length
        ? { kind: 'slice', of: [node, key, ...bounds] }
        : { kind: 'item', label: tokens.since(first), of: [node, key] };
    } else if (tokens.sees('(')) {
      node = parseCall(tokens, 'function', tokens.since(first), node);
    } else {
      return node;
    }
  }
}

/** A key, or the two or three bounds of a slice. */
function parseSubscript(tokens: Tokens): [Expression, ...Expression[]] {
  const parts: [Expression, ...Expression[]] = [tokens.sees(':') ? literal(null) : parseExpression(tokens)];
  while (parts.length < 3 && tokens.skip(':')) {
    parts.push(tokens.sees(':') || tokens.sees(']') ? literal(null) : parseExpression(tokens));
  }
  tokens.expect(']');
  return parts;
}

function parseCall(tokens: Tokens, kind: CallArguments['kind'], name: string, subject: Expression): CallArguments {
  const keywords: CallArguments['keywords'] = [];
  const parseArgument = (): Expression => {
    const keyword = tokens.sees('=', 1) ? tokens.expectName() : null;
    if (keyword) tokens.expect('=');
    else if (keywords.at(-1)) tokens.fail(t`a positional argument cannot follow a named one`);
    keywords.push(keyword);
    return parseExpression(tokens);
  };
  const args = tokens.skip('(') ? parseUntil(tokens, ')', parseArgument) : [];
  return { kind, name, keywords, of: [subject, ...args] };
}

function parsePrimary(tokens: Tokens): Expression {
  if (tokens.skip('[')) return { kind: 'list', of: parseUntil(tokens, ']', parseExpression) };
  if (tokens.skip('{')) return { kind: 'dict', of: parseUntil(tokens, '}', parsePair) };
  if (tokens.skip('(')) {
    const node: Expression = tokens.sees(')') ? { kind: 'tuple', of: [] } : parseTuple(tokens);
    tokens.expect(')');
    return node;
  }
  if (['mark', 'end'].includes(tokens.peek().type)) tokens.unexpected(t`a value`);
  const { type, text } = tokens.next();
  if (type === 'name')
    return CONSTANTS.has(text) ? literal(CONSTANTS.get(text) ?? null) : { kind: 'name', name: text, of: [] };
  if (type === 'string') {
    let joined = text;
    while (tokens.peek().type === 'string') joined += tokens.next().text;
    return literal(joined);
  }
  const number = Number(text.replaceAll('_', ''));
  return literal(type === 'float' ? new Float(number) : exactInteger(number));
}

function parsePair(tokens: Tokens): Pair {
  const key = parseExpression(tokens);
  tokens.expect(':');
  return { kind: 'tuple', of: [key, parseExpression(tokens)] };
}

function parseUntil<T>(tokens: Tokens, close: string, parseItem: (tokens: Tokens) => T): T[] {
  const items: T[] = [];
  while (!tokens.skip(close)) {
    items.push(parseItem(tokens));
    if (!tokens.sees(close) && !tokens.skip(',')) tokens.unexpected(t`"," or "${close}"`);
  }
  return items;
}

function literal(value: Value): Expression {
  return { kind: 'literal', value, of: [] };
}
