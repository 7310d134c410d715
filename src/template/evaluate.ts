import { t } from '../system/language.js';
import type { CallArguments, Expression } from './expression-parser.js';
import { FILTERS } from './filters.js';
import { placeOf } from './lexer.js';
import { enforce, refuse, spend, spendIterations, TemplateError } from './limits.js';
import { callMethod } from './methods.js';
import { ARITHMETIC, COMPARISONS, mapNumber, slice } from './operators.js';
import type { Loop, Statement, Target, Tree } from './parser.js';
import { TESTS } from './predicates.js';
import { toText } from './printing.js';
import {
  type Arguments,
  asInteger,
  asKey,
  callBuiltin,
  type Dict,
  defined,
  isTrue,
  itemsOf,
  lookUp,
  OMITTED,
  orElse,
  tuple,
  Undefined,
  type Value,
} from './values.js';

/** `cursor` is shared by all the scopes of a rendering, and says where an error arose. */
interface Scope {
  names: Map<string, Value>;
  outer: Scope | undefined;
  context: Dict;
  cursor: { at: number };
}

export function render(tree: Tree, context: object): string {
  const scope = topScope(context);
  try {
    return run(tree.body, scope);
  } catch (error) {
    if (error instanceof TemplateError) error.message = placeOf(tree.source, scope.cursor.at) + error.message;
    throw error;
  }
}

export function evaluateIn(context: object, node: Expression): Value {
  return evaluate(node, topScope(context));
}

function topScope(context: object): Scope {
  return { names: new Map(), outer: undefined, context: context as Dict, cursor: { at: 0 } };
}

function inside(outer: Scope): Scope {
  return { ...outer, names: new Map(), outer };
}

function run(body: Statement[], scope: Scope): string {
  let output = '';
  for (const statement of body) {
    spend(1);
    scope.cursor.at = statement.at;
    output = append(output, runOne(statement, scope));
  }
  return output;
}

function append(output: string, more: string): string {
  enforce('text', output.length + more.length);
  return output + more;
}

function runOne(statement: Statement, scope: Scope): string {
  switch (statement.kind) {
    case 'text':
      return statement.text;
    case 'print':
      return toText(evaluate(statement.value, scope));
    case 'if': {
      const taken = statement.branches.find(({ at, test }) => {
        scope.cursor.at = at;
        return isTrue(evaluate(test, scope));
      });
      return run(taken?.body ?? statement.otherwise, scope);
    }
    case 'for':
      return runLoop(statement, scope);
    case 'set':
      assign(statement.target, evaluate(statement.value, scope), scope);
      return '';
    case 'capture':
      assign(statement.target, run(statement.body, inside(scope)), scope);
      return '';
  }
}

function runLoop({ target, items, filter, body, otherwise }: Loop, scope: Scope): string {
  const all = itemsOf(evaluate(items, scope));
  spendIterations(all.length);
  const kept = filter ? all.filter((item) => isTrue(evaluate(filter, assign(target, item, inside(scope))))) : all;
  if (kept.length === 0) return run(otherwise, inside(scope));

  const { length } = kept;
  return kept.reduce<string>((output, item, index) => {
    const pass = assign(target, item, inside(scope));
    pass.names.set('loop', {
      index: index + 1,
      index0: index,
      revindex: length - index,
      revindex0: length - index - 1,
      first: index === 0,
      last: index === length - 1,
      length,
      previtem: orElse(kept[index - 1], new Undefined('loop.previtem')),
      nextitem: orElse(kept[index + 1], new Undefined('loop.nextitem')),
    });
    return append(output, run(body, pass));
  }, '');
}

function assign(target: Target, value: Value, scope: Scope): Scope {
  if (typeof target === 'string') {
    scope.names.set(target, value);
    return scope;
  }
  const items = itemsOf(value);
  if (items.length !== target.length) refuse(t`expected ${target.length} values to unpack, got ${items.length}`);
  for (const [index, inner] of target.entries()) assign(inner, items[index] ?? null, scope);
  return scope;
}

function evaluate(node: Expression, scope: Scope): Value {
  spend(1);
  const value = (operand: Expression): Value => evaluate(operand, scope);
  switch (node.kind) {
    case 'literal':
      return node.value;
    case 'name':
      return resolve(node.name, scope);
    case 'list':
      return node.of.map(value);
    case 'tuple':
      return tuple(node.of.map(value));
    case 'dict':
      return new Map(node.of.map(({ of: [key, item] }) => [asKey(value(key)), value(item)]));
    case 'item':
      return orElse(lookUp(value(node.of[0]), value(node.of[1])), new Undefined(node.label));
    case 'slice': {
      const [target = null, ...bounds] = node.of.map(value);
      return slice(
        target,
        bounds.map((bound) => (bound === null ? null : asInteger(bound))),
      );
    }
    case 'not':
      return !isTrue(value(node.of[0]));
    case 'negative':
    case 'positive':
      return mapNumber(value(node.of[0]), (number) => (node.kind === 'negative' ? -number : number));
    case 'and':
    case 'or': {
      const left = value(node.of[0]);
      return isTrue(left) === (node.kind === 'or') ? left : value(node.of[1]);
    }
    case 'arithmetic':
      return ARITHMETIC[node.sign](value(node.of[0]), value(node.of[1]));
    case 'comparison': {
      let right = value(node.of[0]);
      return node.signs.every((sign, index) => {
        const left = right;
        right = value(node.of[index + 1] as Expression);
        return COMPARISONS[sign](left, right);
      });
    }
    case 'choice': {
      const taken = node.of[isTrue(value(node.of[0])) ? 1 : 2];
      return taken ? value(taken) : OMITTED;
    }
    default:
      return call(node, node.of.map(value));
  }
}

function resolve(name: string, scope: Scope): Value {
  for (let level: Scope | undefined = scope; level; level = level.outer) {
    const value = level.names.get(name);
    if (value !== undefined) return value;
  }
  return orElse(lookUp(scope.context, name), new Undefined(name));
}

function call({ kind, name, keywords }: CallArguments, [subject = null, ...values]: Value[]): Value {
  const args: Arguments = { positional: [], named: new Map() };
  for (const [index, value] of values.entries()) {
    const keyword = keywords[index];
    if (keyword) args.named.set(keyword, value);
    else args.positional.push(value);
  }
  if (kind === 'method') return callMethod(name, subject, args);
  if (kind !== 'function') return callBuiltin(kind, kind === 'filter' ? FILTERS : TESTS, { name, subject, args });
  defined(subject);
  return refuse(t`${name} cannot be called: templates have filters and methods, but no functions`);
}
