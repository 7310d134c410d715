import { readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { globSync } from 'tinyglobby';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import {
  currentLanguage,
  forReader,
  inLanguage,
  keyOf,
  setLanguage,
  t,
  withLanguage,
} from '../../src/system/language.js';

const newer = (file) => t`${file}: was written by a newer release. Upgrade openclaw-tasks to open it.`;

test('a message is English unless the language is Chinese, and its values stay as they are', () => {
  expect(newer('{0} $&')).toBe('{0} $&: was written by a newer release. Upgrade openclaw-tasks to open it.');
  expect(inLanguage('zh', () => newer('{0} $&'))).toBe('{0} $&：由更新的版本写入。请升级 openclaw-tasks 后再打开。');
});

test('work for two projects at once keeps the language of each', async () => {
  const work = async (language) => {
    setLanguage(language);
    await setImmediate();
    return currentLanguage();
  };
  expect(await Promise.all(['zh', 'en'].map((each) => inLanguage('en', () => work(each))))).toEqual(['zh', 'en']);
  expect(currentLanguage()).toBe('en');
});

test("a browser's language wins over a project's, except in what is stored", () => {
  const spoken = forReader('en', () => {
    setLanguage('zh');
    return [withLanguage('zh', currentLanguage), currentLanguage()];
  });
  expect(spoken).toEqual(['zh', 'en']);
});

describe('the Chinese messages', () => {
  const nodes = globSync('src/**/*.ts', { ignore: ['src/web/page/**'] }).flatMap((file) => {
    const found = [];
    const visit = (node) => {
      if (ts.isTaggedTemplateExpression(node) || ts.isNewExpression(node)) found.push(node);
      ts.forEachChild(node, visit);
    };
    visit(ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true));
    return found;
  });
  const messages = nodes
    .filter((node) => node.tag?.getText() === 't')
    .map((node) => {
      const { head = node.template, templateSpans = [] } = node.template;
      const key = keyOf([head.text, ...templateSpans.map((span) => span.literal.text)]);
      return { node, key, values: templateSpans.map((span) => span.expression) };
    });
  const entries = globSync('templates/zh/messages/*.json').flatMap((file) =>
    Object.entries(JSON.parse(readFileSync(file, 'utf8'))),
  );
  const chinese = new Map(entries);

  test('are those that the source has, each with one translation', () => {
    const keys = new Set(messages.map(({ key }) => key));
    expect({
      untranslated: [...keys].filter((key) => !chinese.get(key)),
      unused: [...chinese.keys()].filter((key) => !keys.has(key)),
      twice: entries.filter(([key, text]) => chinese.get(key) !== text),
    }).toEqual({ untranslated: [], unused: [], twice: [] });
  });

  test('hold every value, other than a choice between English words such as a plural ending', () => {
    const isWordChoice = (value) =>
      ts.isConditionalExpression(value) && ts.isStringLiteral(value.whenTrue) && ts.isStringLiteral(value.whenFalse);
    const wrong = messages.filter(({ key, values }) => {
      const used = [...(chinese.get(key) ?? key).matchAll(/\{(\d+)\}/g)].map(([, index]) => Number(index));
      const lacksOne = values.some((value, index) => !used.includes(index) && !isWordChoice(value));
      return lacksOne || used.some((index) => index >= values.length);
    });
    expect(wrong.map(({ key }) => key)).toEqual([]);
  });

  test('are not made while a module loads, when no language is known', () => {
    const atLoad = messages.filter(
      ({ node }) => !ts.findAncestor(node, (at) => ts.isFunctionLike(at) || ts.isClassLike(at)),
    );
    expect(atLoad.map(({ node, key }) => `${node.getSourceFile().fileName}: ${key}`)).toEqual([]);
  });
});
