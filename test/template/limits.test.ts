import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { FILTERS } from '../../src/template/filters.js';
import { parse } from '../../src/template/parser.js';
import { TESTS } from '../../src/template/predicates.js';
import {
  checkTemplate,
  evaluateCondition,
  evaluateExpression,
  renderTemplate,
  TemplateError,
} from '../../src/template/template.js';

vi.mock('../../src/template/parser.js', { spy: true });

describe('limits', () => {
  const cycle = {};
  cycle.self = cycle;
  const context = { cycle, big: 'x'.repeat(9_000_000), thousand: Array(1000).fill(1) };
  const doubled = `{% set a = [1] %}${'{% set a = [a, a] %}'.repeat(60)}`;

  it.each([
    ['a long source', 'x'.repeat(250_001), 'longer than 250,000 characters'],
    ['brackets', `{{ ${'('.repeat(5000)}1${')'.repeat(5000)} }}`, '200 levels'],
    ['signs', `{{ ${'not '.repeat(5000)}1 }}`, '200 levels'],
    ['a chain', `{{ 1${' + 1'.repeat(20_000)} }}`, '200 levels'],
    ['blocks', '{% if 1 %}'.repeat(5000), '200 levels'],
    ['deep JSON', "{{ ('[' * 9999 ~ ']' * 9999) | from_json }}", '200 levels'],
    ['data that holds itself', '{{ cycle | tojson }}', '200 levels'],
    ['loops', '{% for a in thousand %}{% for b in thousand %}{% endfor %}{% endfor %}', '100,000 times'],
    ['output', '{{ big }}{{ big }}', '16,000,000 characters'],
    ['repeating', "{{ 'a' * 10 ** 15 }}", '16,000,000 characters'],
    ['doubling', `{% set a = 'x' %}${'{% set a = a ~ a %}'.repeat(60)}`, '16,000,000 characters'],
    ['joining', '{% set a = thousand | join(big) %}', '16,000,000 characters'],
    ['replacing', "{% set a = ('a' * 999) | replace('a', big) %}", '16,000,000 characters'],
    ['padding', "{% set a = '%999999999s' % 1 %}", '16,000,000 characters'],
    ['a list', '{{ [1] * 10 ** 9 }}', '1,000,000 items'],
    ['an integer', '{{ 9 ** 9 ** 9 }}', '9007199254740991'],
    ['digits', "{{ '12345678901234567890' | int }}", '9007199254740991'],
    ['shared lists', `${doubled}{{ a == a }}`, '5,000,000 steps'],
    ['searching in a loop', "{% for a in thousand %}{{ 'y' in big }}{% endfor %}", '5,000,000 steps'],
  ])('refuses %s, and then works as before', (_, source, message) => {
    const refusal = expect.objectContaining({ kind: 'limit', message: expect.stringContaining(message) });
    expect(() => renderTemplate(source, context)).toThrow(refusal);
    expect(renderTemplate('{{ [[1]] }}', {})).toBe('[[1]]');
  });

  it('allows a large job, and does not charge for text that is never read', () => {
    const rows = Array.from({ length: 20_000 }, (_, index) => ({ id: 20_000 - index }));
    const source =
      "{% for r in rows | sort(attribute='id') %}{{ r.id }}/{{ rows | length }}{{ big | truncate(2) }}{{ big | first }} {% endfor %}";
    expect(renderTemplate(source, { ...context, rows }).slice(-30)).toBe('19999/20000xxx 20000/20000xxx ');
  });

  it('allows the deepest blocks around the longest chain', () => {
    const source = `${'{% for a in [1] %}'.repeat(195)}{{ a${' + a'.repeat(199)} }}${'{% endfor %}'.repeat(195)}`;
    expect(renderTemplate(source, {})).toBe('200');
  });

  it.each(['| wordcount', '| extract_path', '.title()'])(
    'refuses one word of millions of letters in %s',
    (operation) => {
      const refusal = expect.objectContaining({ kind: 'limit' });
      expect(() => evaluateExpression(`word${operation}`, { word: 'я'.repeat(15_000_000) })).toThrow(refusal);
    },
  );

  it('parses a source once, until others crowd it out of the cache', () => {
    const parses = () => parse.mock.calls.filter(([source]) => source === 'cached').length;
    renderTemplate('cached', {});
    renderTemplate('cached', {});
    expect(parses()).toBe(1);
    for (const letter of 'abcde') renderTemplate(letter.repeat(240_000), {});
    renderTemplate('cached', {});
    expect(parses()).toBe(2);
  });
});

describe('nothing but a TemplateError escapes', () => {
  const settings = { seed: 1, numRuns: 3000 };
  const data = fc.record({ a: fc.jsonValue({ maxDepth: 2 }), b: fc.string({ unit: 'binary' }), c: fc.double() });
  const words = (text) => fc.constantFrom(...text.split(' '));
  const atom = words(
    "a b c z 0 1 -1 2.5 1e999 9007199254740991 none true '' 'a' '%s' '{:9}' '\\ud800' [] [a,c] (b,) {} {1:a}",
  );

  function survives(source, context) {
    for (const run of [renderTemplate, evaluateExpression, evaluateCondition]) {
      try {
        run(source, context);
      } catch (error) {
        expect(error).toBeInstanceOf(TemplateError);
      }
    }
    expect(checkTemplate(source, 'expression').errors.length).toBeLessThan(2);
  }

  it('from a jumble of tokens', () => {
    const marks = words(
      '{{ }} {% %} {# #} {{- -%} if elif else endif for in endfor set endset raw endraw is not ( ) [ ] { } , : . | = \' " \\ \n',
    );
    const source = fc.array(fc.oneof(marks, marks, atom, fc.string({ unit: 'binary', maxLength: 2 })), {
      maxLength: 12,
    });
    fc.assert(
      fc.property(source, data, (parts, context) => survives(parts.join(' '), context)),
      settings,
    );
  });

  it('from any operation on any values', () => {
    const args = fc.array(atom, { maxLength: 3 }).map((list) => `(${list.join(', ')})`);
    const methods = words(
      'get items index count strip split rsplit partition replace format join zfill find startswith',
    );
    const operation = fc.oneof(
      fc.tuple(fc.constant('|'), fc.constantFrom(...FILTERS.keys()), args),
      fc.tuple(fc.constant('is'), fc.constantFrom(...TESTS.keys()), args),
      fc.tuple(fc.constant('.'), methods, args),
      fc.tuple(words('+ - * / // % ** ~ < == in'), atom),
      fc.tuple(fc.constant('['), atom, words('] :] :-2] ::-1]')),
    );
    const source = fc
      .tuple(atom, fc.array(operation, { minLength: 1, maxLength: 2 }))
      .map(([first, rest]) => `{{ ${rest.reduce((left, parts) => `(${left}) ${parts.join(' ')}`, first)} }}`);
    fc.assert(fc.property(source, data, survives), settings);
  });
});
