import { t } from '../system/language.js';
import { CONSTANTS, type Expression, parseExpression, parseOr, parseTuple } from './expression-parser.js';
import { Tokens } from './lexer.js';
import { descend, enforce } from './limits.js';

/** `at` is an offset in the source, for messages. */
export type Statement =
  | { kind: 'text'; at: number; text: string }
  | { kind: 'print'; at: number; value: Expression }
  | { kind: 'if'; at: number; branches: { at: number; test: Expression; body: Statement[] }[]; otherwise: Statement[] }
  | { kind: 'set'; at: number; target: Target; value: Expression }
  | { kind: 'capture'; at: number; target: Target; body: Statement[] }
  | Loop;

export interface Loop {
  kind: 'for';
  at: number;
  target: Target;
  items: Expression;
  filter: Expression | undefined;
  body: Statement[];
  otherwise: Statement[];
}

/** A name, or names to unpack into. */
export type Target = string | Target[];

export interface Tree {
  source: string;
  body: Statement[];
  /** Written as an expression with no tags around it. The body is then one `print`. */
  bare: boolean;
}

export function parse(written: string, as: 'template' | 'expression'): Tree {
  enforce('source', written.length);
  const source = written.replace(/\r\n?/g, '\n').replace(/\n$/, '');
  // A bare expression may look for '{{' in a string of its own.
  const bare = as === 'expression' && !/\{[{%#]/.test(source.replace(/'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?/gs, ''));
  const tokens = new Tokens(source, bare ? 'expression' : 'template');
  const body: Statement[] = bare ? [{ kind: 'print', at: 0, value: parseExpression(tokens) }] : parseBody(tokens, []);
  if (tokens.peek().type !== 'end') tokens.unexpected(t`an operator or the end`);
  // A long chain of operators is parsed by a loop, but evaluated by recursion.
  forEachExpression(body, (_, depth) => enforce('depth', depth));
  return { source, body, bare };
}

export function forEachExpression(body: Statement[], visit: (node: Expression, depth: number) => void): void {
  const walk = (node: Expression | undefined, depth = 1): void => {
    if (!node) return;
    visit(node, depth);
    for (const operand of node.of) walk(operand, depth + 1);
  };
  for (const statement of body) {
    if ('value' in statement) walk(statement.value);
    if ('items' in statement) for (const node of [statement.items, statement.filter]) walk(node);
    for (const branch of 'branches' in statement ? statement.branches : []) {
      walk(branch.test);
      forEachExpression(branch.body, visit);
    }
    if ('body' in statement) forEachExpression(statement.body, visit);
    if ('otherwise' in statement) forEachExpression(statement.otherwise, visit);
  }
}

/** Reads up to the name of one of the tags in `ends`, or with none, to the end of the source. */
function parseBody(tokens: Tokens, ends: string[]): Statement[] {
  const body: Statement[] = [];
  while (tokens.peek().type !== 'end') {
    const { type, text, start: at } = tokens.next();
    if (type === 'text') {
      body.push({ kind: 'text', at, text });
    } else if (text === '{{') {
      body.push({ kind: 'print', at, value: parseTuple(tokens) });
      tokens.expect('}}');
    } else if (ends.some((end) => tokens.sees(end))) {
      return body;
    } else {
      body.push(descend(() => parseTag(tokens, at, ends)));
      tokens.expect('%}');
    }
  }
  return ends.length ? tokens.unexpected(`{% ${ends.at(-1)} %}`) : body;
}

function parseTag(tokens: Tokens, at: number, ends: string[]): Statement {
  const name = tokens.expectName();
  if (name === 'if') return parseIf(tokens, at);
  if (name === 'for') return parseFor(tokens, at);
  if (name === 'set') return parseSet(tokens, at);
  if (!/^(end|else$|elif$)/.test(name)) tokens.fail(t`unknown tag "${name}": the tags are if, for, set and raw`, at);
  return tokens.fail(t`{% ${name} %} is out of place${ends.length ? t`: expected {% ${ends.at(-1)} %}` : ''}`, at);
}

function parseIf(tokens: Tokens, at: number): Statement {
  const branches = [];
  do {
    const { start } = tokens.peek();
    branches.push({
      at: start,
      test: parseTuple(tokens, parseOr),
      body: parseBlock(tokens, ['elif', 'else', 'endif']),
    });
  } while (tokens.skip('elif'));
  return { kind: 'if', at, branches, otherwise: parseElse(tokens, 'endif') };
}

function parseFor(tokens: Tokens, at: number): Statement {
  const target = parseTarget(tokens);
  tokens.expect('in');
  const items = parseTuple(tokens, parseOr);
  const filter = tokens.skip('if') ? parseExpression(tokens) : undefined;
  const body = parseBlock(tokens, ['else', 'endfor']);
  return { kind: 'for', at, target, items, filter, body, otherwise: parseElse(tokens, 'endfor') };
}

function parseSet(tokens: Tokens, at: number): Statement {
  const target = parseTarget(tokens);
  if (tokens.skip('=')) return { kind: 'set', at, target, value: parseTuple(tokens) };
  const body = parseBlock(tokens, ['endset']);
  tokens.expect('endset');
  return { kind: 'capture', at, target, body };
}

function parseElse(tokens: Tokens, end: string): Statement[] {
  const body = tokens.skip('else') ? parseBlock(tokens, [end]) : [];
  tokens.expect(end);
  return body;
}

function parseBlock(tokens: Tokens, ends: string[]): Statement[] {
  tokens.skip(':');
  tokens.expect('%}');
  return parseBody(tokens, ends);
}

function parseTarget(tokens: Tokens): Target {
  const parseOne = (): Target => {
    if (!tokens.skip('('))
      return CONSTANTS.has(tokens.peek().text) ? tokens.unexpected(t`a name`) : tokens.expectName();
    const inner = descend(() => parseTarget(tokens));
    tokens.expect(')');
    return inner;
  };
  const first = parseOne();
  if (!tokens.sees(',')) return first;
  const targets = [first];
  while (tokens.skip(',') && !tokens.sees(')')) targets.push(parseOne());
  return targets;
}
