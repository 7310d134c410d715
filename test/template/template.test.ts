import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { FILTERS } from '../../src/template/filters.js';
import { TESTS } from '../../src/template/predicates.js';
import {
  checkTemplate,
  evaluateCondition,
  evaluateExpression,
  renderTemplate,
  TemplateError,
} from '../../src/template/template.js';

const context = { inputs: { none: [], n: 0 }, outputs: { no: ' No\n', yes: 'PASS', code: '{{ 1 + 1 }}' } };

describe('conditions', () => {
  it.each([
    ["outputs.yes == 'PASS'", true],
    ["(\r\n  'x' in outputs.yes\r\n  or 'P' in outputs.yes\r\n)\r\n", true],
    ["'{{' in outputs.code", true],
    ["'{{' in outputs.code and '}}' not in outputs.code", false],
    ["'{{ 1 + 1 }}' in outputs.code", true],
    ['outputs.no', true],
    ["'false'", true],
    ['inputs.none', false],
    ['inputs.n', false],
    ['outputs.missing', false],
    ['outputs.yes and outputs.missing', false],
    ["{{ outputs.yes == 'PASS' }}", true],
    [" {{ outputs.yes != 'PASS' }}\n\n", false],
    ['{{ outputs.no }}', false],
    ['{{ inputs.none }}', false],
    ['{{ outputs.missing }}', false],
    ['{% if outputs.yes %}yes{% endif %}', true],
    ['{% if inputs.n %}yes{% endif %}', false],
    ['{% set a = inputs.n > 1 %}{{ a }}', false],
    ...['FALSE', '0', 'no', 'Off', 'null', 'None', 'undefined', ' '].map((word) => [`{{ '${word}' }}`, false]),
  ])('%j is %s', (source, truth) => {
    expect(evaluateCondition(source, context)).toBe(truth);
  });

  it.each(["outputs.missing == 'x'", 'not outputs.missing', "{{ 'x' in outputs.missing }}"])('%s fails', (source) => {
    expect(() => evaluateCondition(source, context)).toThrow('outputs.missing is undefined');
  });
});

describe('expressions', () => {
  it.each([
    ["'a,b'.split(',')", ['a', 'b']],
    ["{{ [4 / 2, (1, none), {'k': {1: true}}] }}\n", [2, [1, null], { k: { 1: true } }]],
    ["['a', 'b'] | map('upper')", ['A', 'B']],
    ['outputs.code', '{{ 1 + 1 }}'],
    ['[{{ outputs.yes | tojson }}]', '["PASS"]'],
    ['{% if true %}[1]{% endif %}', '[1]'],
  ])('%j gives plain data', (source, value) => {
    expect(evaluateExpression(source, context)).toStrictEqual(value);
  });

  it.each(['outputs.missing', '[outputs.missing]'])('%s fails', (source) => {
    expect(() => evaluateExpression(source, context)).toThrow('outputs.missing is undefined');
  });

  it.each(['{"a": [1]}', '\ufeff{"a": [1]}\r\n', '```JSON\r\n{"a": [1]}\r\n```\n', '```\n{"a": [1]}\n```', { a: [1] }])(
    'from_json reads %j',
    (text) => expect(evaluateExpression('(text | from_json).a', { text })).toEqual([1]),
  );

  it.each([
    ['Saved to /tmp/out/a.pdf.', '', '/tmp/out/a.pdf'],
    ['见 `报告/周报.MD`，and b.csv', '.md', '报告/周报.MD'],
    ['a.mdx and/or b', '', ''],
  ])('extract_path reads %j', (text, suffix, path) => {
    expect(evaluateExpression('text | extract_path(suffix)', { text, suffix })).toBe(path);
  });

  it('reads a key that is named like a method, and still calls the method', () => {
    expect(renderTemplate('{{ o.items }} {{ o.items() | length }}', { o: { items: 'mine' } })).toBe('mine 1');
  });

  it('sees the new context when a source is used again, and keeps its two forms apart', () => {
    expect([1, 2].map((a) => renderTemplate('{{ b | d(a) }}{% set b = 9 %}', { a }))).toEqual(['1', '2']);
    expect([renderTemplate('a', { a: 1 }), evaluateExpression('a', { a: 1 })]).toEqual(['a', 1]);
  });
});

describe('messages', () => {
  it.each([
    ["a\n\n{{ outputs['typo'] | truncate(9) }}", "template line 3: outputs['typo'] is undefined"],
    ['{% if false %}\n{% elif inputs.a.b %}{% endif %}', 'template line 2: inputs.a is undefined'],
    ['{{ outputs.yes > 3 }}', 'cannot compare string and integer: convert with | int, or join text with ~'],
    ["{{ 'a' | replace('a') }}", 'replace: expected the arguments (old, new, count)'],
    ['{{ outputs.yes | from_json }}', 'from_json: the text is not JSON'],
    ['{{ [].append(1) }}', 'unknown list method "append"'],
  ])('%j', (source, message) => {
    expect(() => renderTemplate(source, context)).toThrow(message);
  });
});

describe('checkTemplate', () => {
  it.each([
    ['a\n{{ b', 'template', 'template line 2: this {{ is never closed'],
    ['{% if a %}', 'template', 'expected {% endif %}, got the end'],
    ['{% for a in b %}{% endif %}', 'template', '{% endif %} is out of place: expected {% endfor %}'],
    ['{% include "a" %}', 'template', 'unknown tag "include": the tags are if, for, set and raw'],
    ['{{ a | join（b） }}', 'template', 'unexpected "（" (U+FF08): outside strings, use ASCII quotes and punctuation'],
    ['a == “b”', 'expression', 'unexpected "“" (U+201C): outside strings, use ASCII quotes and punctuation'],
    ['a\u200b', 'expression', 'unexpected invisible character U+200B'],
    ['a && b', 'expression', 'unexpected "&": the operators are and, or, not'],
    ["a = 'b'", 'expression', 'expected an operator or the end, got "="'],
    ['', 'expression', 'expected a value, got the end'],
  ])('%j is an error', (source, as, error) => {
    expect(checkTemplate(source, as)).toEqual({ errors: [error], warnings: [] });
  });

  it.each([
    [
      '{% for a in b %}{% else %}{% if c %}{{ [d | odd | odd] }}{% endif %}{% endfor %}',
      'template',
      'unknown filter "odd"',
    ],
    ['a is blank', 'expression', 'unknown test "blank"'],
    ["a.includes('b')", 'expression', 'unknown method "includes"'],
    ['{% for i in range(3) %}{% endfor %}', 'template', 'unknown function "range"'],
    ['{{ outputs.first-draft | trim }}', 'template', "write outputs['step-id']"],
    ["{{ outputs.a }} == 'x'", 'expression', 'what is outside {{ }} is only text'],
    ["'{{ outputs.a }}' == 'x'", 'expression', '{{ }} inside a string is only text'],
  ])('%j gets a warning', (source, as, warning) => {
    expect(checkTemplate(source, as)).toEqual({ errors: [], warnings: [expect.stringContaining(warning)] });
  });

  it('does not evaluate, and an unknown filter that is not reached does no harm', () => {
    expect(checkTemplate("'{{' in a.b or 1 / 0", 'expression')).toEqual({ errors: [], warnings: [] });
    expect(renderTemplate('{{ 1 if true else 1 | mystery }}', {})).toBe('1');
  });
});

describe('a template reaches no JavaScript', () => {
  it.each([
    'constructor',
    '__proto__',
    'process.version',
    'outputs.__proto__',
    "outputs['constr' ~ 'uctor']",
    "''.constructor.constructor('return 1')()",
    'outputs.toString()',
    '[].map',
    '{}.size',
    '(4 / 2).value',
    'missing.label',
    '1 | valueOf',
    '1 is constructor',
    "1 is 'a'",
    "[outputs] | join(attribute='constructor.name')",
    "[1] | map('constructor')",
    "[1] | select('toString')",
    "'{0.constructor}'.format(outputs)",
    "'%(constructor)s' % outputs",
  ])('%s', (source) => {
    expect(() => renderTemplate(`{{ ${source} }}`, context)).toThrow(TemplateError);
  });

  it('neither calls nor shows a function in the context', () => {
    const run = vi.fn();
    const data = { run, o: { run, toString: run, toJSON: run }, list: [run] };
    for (const source of ['run()', 'o.run()', "o['run']()", 'list[0]()']) {
      expect(() => evaluateExpression(source, data)).toThrow(TemplateError);
    }
    expect(renderTemplate('{{ o }} {{ o | tojson }} {{ list }}', data)).toBe('{} {} [None]');
    expect(run).not.toHaveBeenCalled();
  });

  it('keeps __proto__ an ordinary key', () => {
    const value = evaluateExpression("{'__proto__': {'a': 1}}", {});
    expect([Object.keys(value), value.a]).toEqual([['__proto__'], undefined]);
  });
});

it('has every filter and test in the reference', () => {
  const reference = readFileSync(join(PACKAGE_ROOT, 'docs/reference/templates.md'), 'utf8');
  const names = [...FILTERS.keys(), ...TESTS.keys()];
  expect(names.filter((name) => !new RegExp(`\`${name}[\`(]`).test(reference))).toEqual([]);
});
