import { expect, test } from 'vitest';
import { shortNamesOf } from '../../src/sources/short-names.js';

test('each source gets the shortest name that no other has', () => {
  const wanted = {
    '/p/zod/package.json': 'zod/package.json',
    '/p/@a/core/package.json': '@a/core/package.json',
    '/p/@b/core/package.json': '@b/core/package.json',
    '/package.json': '/package.json',
    '/p/notes.md': 'notes.md',
    'https://me:secret@alone.example/deep/page': 'alone.example',
    'https://example.com/': 'example.com',
    'https://example.com/blog/2026/bees': 'example.com/…/bees',
    'https://example.com/en/about': 'example.com/en/about',
    'https://example.com/zh/about': 'example.com/zh/about',
    'https://example.com/a': 'https://example.com/a',
    'http://example.com/a': 'http://example.com/a',
    main: 'main',
  };
  expect(Object.fromEntries(shortNamesOf(Object.keys(wanted)))).toEqual(wanted);
});
