import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import MarkdownIt from 'markdown-it';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';

const manual = globSync('docs/**/*.md', { cwd: PACKAGE_ROOT });
const pages = [...globSync(['*.md', 'examples/README.md'], { cwd: PACKAGE_ROOT }), ...manual];
const textOf = (page) => readFileSync(join(PACKAGE_ROOT, page), 'utf8');
const tokensOf = (page) => new MarkdownIt().parse(textOf(page), {});

/** As GitHub makes them. */
const anchorsOf = (page) =>
  tokensOf(page)
    .filter((_, index, all) => all[index - 1]?.type === 'heading_open')
    .map(({ content }) => content.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, ''))
    .map((heading) => heading.replaceAll(' ', '-'));

const linksOf = (page) =>
  tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .map((token) => token.attrGet('href') ?? token.attrGet('src'))
    .filter((address) => address && !URL.canParse(address))
    .map((address) => {
      const [path, anchor] = decodeURI(address).split('#');
      return { file: path ? relative(PACKAGE_ROOT, resolve(PACKAGE_ROOT, dirname(page), path)) : page, anchor };
    });

test.each(pages)('each link in %s leads to a file, and to a heading if it names one', (page) => {
  const isDead = ({ file, anchor }) =>
    !existsSync(join(PACKAGE_ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor));
  expect(linksOf(page).filter(isDead)).toEqual([]);
});

test('the README links to each page of the manual', () => {
  const linked = linksOf('README.md').map(({ file }) => file);
  expect(manual).toContain('docs/guide/table.md');
  expect(manual.filter((page) => !linked.includes(page))).toEqual([]);
});

test('the manual has at most 22,000 words', () => {
  expect(manual.flatMap((page) => textOf(page).match(/\S+/g)).length).toBeLessThanOrEqual(22_000);
});
