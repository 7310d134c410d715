import { expect, test } from 'vitest';
import { placesOf } from '../../support/documents.js';
import { odtParts } from './files.js';
import { cell, ODT_CASES, p, row, style } from './odt-cases.js';
import { gapsOf, readParts } from './reading.js';

for (const [title, parts, text, gaps = []] of ODT_CASES)
  test(title, async () => {
    const document = await readParts('a.odt', parts);
    expect([document.text, gapsOf(document)]).toEqual([text, gaps]);
  });

const readPaged = (pages, windowWidth) =>
  readParts(
    'a.odt',
    odtParts(`<text:h>One</text:h>${p('a <text:soft-page-break/>b')}${p('c', 'Break')}`, {
      styles: style('Break', 'paragraph', '<style:paragraph-properties fo:break-before="page"/>'),
      parts: {
        'meta.xml': `<o:document-meta><o:meta><m:document-statistic m:page-count="${pages}" m:character-count="7"/></o:meta></o:document-meta>`,
        'settings.xml': `<o:document-settings><c:config-item c:name="ViewAreaWidth">${windowWidth}</c:config-item></o:document-settings>`,
      },
    }),
  );

test('soft and forced breaks give pages', async () => {
  expect((await readPaged(3, 20_000)).text).toBe('[page 1]\n# One\n\na\n\n[page 2]\nb\n\n[page 3]\nc');
});

test('there are sections instead if the count differs, or if the file was saved with no window', async () => {
  for (const document of [await readPaged(4, 20_000), await readPaged(3, 0)])
    expect(placesOf(document)).toEqual([[{ section: 'One' }, '# One\n\na b\n\nc']]);
});

test('an encrypted file is refused', async () => {
  const parts = {
    'META-INF/manifest.xml': '<m:manifest><m:file-entry><m:encryption-data/></m:file-entry></m:manifest>',
    'content.xml': Buffer.from([0xfe, 0x01]),
  };
  await expect(readParts('a.odt', odtParts('', { parts }))).rejects.toThrow('a.odt: is encrypted.');
});

test('a cell that repeats without end is refused', async () => {
  const rows = row(cell('x', 'table:number-columns-repeated="999"'), 'table:number-rows-repeated="99999999"');
  await expect(readParts('a.odt', odtParts(`<table:table>${rows}</table:table>`))).rejects.toThrow(
    'which is the limit',
  );
});
