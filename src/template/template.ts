// A skill's templates. They are parsed and interpreted here, never compiled, so none can reach JavaScript.

import { t } from '../system/language.js';
import { evaluateIn, render } from './evaluate.js';
import type { Expression } from './expression-parser.js';
import { FILTERS } from './filters.js';
import { resetMeter, TemplateError } from './limits.js';
import { isMethod } from './methods.js';
import { forEachExpression, parse, type Tree } from './parser.js';
import { TESTS } from './predicates.js';
import { isTrue, toPlainData, Undefined } from './values.js';

export { TemplateError };

type Form = 'template' | 'expression';

/** Values are inserted as they are, and never rendered again. */
export function renderTemplate(source: string, context: object): string {
  return render(prepare(source, 'template'), context);
}

/** The value of an expression, bare or in `{{ }}`, as plain data. Any other template gives its text. */
export function evaluateExpression(source: string, context: object): unknown {
  const tree = prepare(source, 'expression');
  const expression = soleExpression(tree);
  return expression ? toPlainData(evaluateIn(context, expression)) : render(tree, context);
}

/** OpenClaw.NET judges a condition by the text that it renders. */
const FALSE_WORDS = new Set(['', 'false', '0', 'no', 'off', 'null', 'none', 'undefined']);

/** Python's truthiness, with undefined as false. In a condition written with tags, `FALSE_WORDS` are false too. */
export function evaluateCondition(source: string, context: object): boolean {
  const tree = prepare(source, 'expression');
  const expression = soleExpression(tree);
  const value = expression ? evaluateIn(context, expression) : render(tree, context);
  if (typeof value === 'string' && !tree.bare) return !FALSE_WORDS.has(value.trim().toLowerCase());
  return !(value instanceof Undefined) && isTrue(value);
}

/** An error means that it can never be rendered. A warning is about a part that goes wrong if it is reached. */
export function checkTemplate(source: string, as: Form): { errors: string[]; warnings: string[] } {
  let tree: Tree;
  try {
    tree = prepare(source, as);
  } catch (error) {
    if (error instanceof TemplateError) return { errors: [error.message], warnings: [] };
    throw error;
  }
  const warnings = new Set<string | false>();
  forEachExpression(tree.body, (node) => warnings.add(warningFor(node, tree)));
  if (as === 'expression' && hasOperatorOutsideTags(tree)) {
    warnings.add(t`what is outside {{ }} is only text: put the whole expression inside one {{ }}, or use none`);
  }
  return { errors: [], warnings: [...warnings].filter((warning) => warning !== false) };
}

function warningFor(node: Expression, { bare }: Tree): string | false {
  switch (node.kind) {
    case 'literal': {
      const isQuotedTag = typeof node.value === 'string' && /\{\{\s*(inputs?|outputs)\b/.test(node.value);
      return (
        bare && isQuotedTag && t`{{ }} inside a string is only text: use the name itself, without quotes or braces`
      );
    }
    case 'filter':
      return !FILTERS.has(node.name) && t`unknown filter "${node.name}"`;
    case 'test':
      return !TESTS.has(node.name) && t`unknown test "${node.name}"`;
    case 'method':
      return !isMethod(node.name) && t`unknown method "${node.name}"`;
    case 'function':
      return t`unknown function "${node.name}": templates have filters and methods, but no functions`;
    case 'arithmetic': {
      const [left] = node.of;
      const isOutput = left.kind === 'item' && /^outputs\.[^.[]+$/.test(left.label);
      return node.sign === '-' && isOutput && t`${left.label}-… is a subtraction: write outputs['step-id']`;
    }
    default:
      return false;
  }
}

/** `{{ a }} == 'x'` renders some text whatever `a` is, and so is always true. */
function hasOperatorOutsideTags({ body }: Tree): boolean {
  return body.some((part) => part.kind === 'text' && /[=!]=|[<>]|\b(and|or|not|in)\b/.test(part.text));
}

function soleExpression({ body }: Tree): Expression | undefined {
  const [only, ...others] = body.filter((part) => part.kind !== 'text' || part.text.trim() !== '');
  return only?.kind === 'print' && others.length === 0 ? only.value : undefined;
}

const CACHED_CHARACTERS = 1_000_000;
const cache = new Map<string, Tree>();
let cachedCharacters = 0;

/** The parsed source, with the limits reset. A full cache is emptied, since few runs have that much template text. */
function prepare(source: string, as: Form): Tree {
  resetMeter();
  const key = `${as}:${source}`;
  const cached = cache.get(key);
  if (cached) return cached;
  const tree = parse(source, as);
  if (cachedCharacters + key.length > CACHED_CHARACTERS) cache.clear();
  cachedCharacters = (cache.size > 0 ? cachedCharacters : 0) + key.length;
  cache.set(key, tree);
  resetMeter();
  return tree;
}
