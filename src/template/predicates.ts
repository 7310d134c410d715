import { ARITHMETIC, COMPARISONS, equal } from './operators.js';
import { toText } from './printing.js';
import { type Builtin, defined, isNumber, OMITTED, table, takes, typeOf, Undefined, type Value } from './values.js';

const CONTAINERS = ['string', 'list', 'tuple', 'dict'];

/** Jinja's tests: the names that may follow `is`. */
export const TESTS: ReadonlyMap<string, Builtin> = table({
  defined: takes([], (value) => !(value instanceof Undefined)),
  undefined: hasType('undefined'),
  none: hasType('none'),
  boolean: hasType('boolean'),
  integer: hasType('integer'),
  float: hasType('float'),
  string: hasType('string'),
  mapping: hasType('dict'),
  number: takes([], isNumber),
  sequence: takes([], isContainer),
  iterable: takes([], (value) => isContainer(defined(value))),
  true: takes([], (value) => value === true),
  false: takes([], (value) => value === false),
  sameas: takes(['other'], (value, other) => value === other),
  lower: takes([], (value) => isLower(toText(value))),
  upper: takes([], (value) => isUpper(toText(value))),
  odd: takes([], (value) => equal(ARITHMETIC['%'](value, 2), 1)),
  even: takes([], (value) => equal(ARITHMETIC['%'](value, 2), 0)),
  divisibleby: takes(['num'], (value, divisor) => equal(ARITHMETIC['%'](value, divisor), 0)),
  in: takes(['seq'], COMPARISONS.in),
  ...comparing('==', 'eq', 'equalto'),
  ...comparing('!=', 'ne'),
  ...comparing('<', 'lt', 'lessthan'),
  ...comparing('<=', 'le'),
  ...comparing('>', 'gt', 'greaterthan'),
  ...comparing('>=', 'ge'),
});

export function isLower(text: string): boolean {
  return /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text);
}

export function isUpper(text: string): boolean {
  return /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text);
}

function isContainer(value: Value): boolean {
  return value === OMITTED || CONTAINERS.includes(typeOf(value));
}

function hasType(type: string): Builtin {
  return takes([], (value) => typeOf(value) === type);
}

function comparing(sign: keyof typeof COMPARISONS, ...names: string[]): Record<string, Builtin> {
  return Object.fromEntries([sign, ...names].map((name) => [name, takes(['other'], COMPARISONS[sign])]));
}
