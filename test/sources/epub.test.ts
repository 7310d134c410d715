import { expect, test } from 'vitest';
import { readDocument } from '../../src/sources/source.js';
import { bookParts, pngStart, xhtml } from '../support/books-and-mail.js';
import { placesOf, readAs, testSample, zipOf } from '../support/documents.js';

const read = (chapters, options, how) => readAs('a.epub', zipOf(bookParts(chapters, options)), how);

testSample('test.epub', 'has its chapters as sections', async (file) => {
  const document = await readDocument(file);
  expect(placesOf(document).at(-1)).toEqual([
    { section: 'Chapter 2' },
    expect.stringContaining('> This is a blockquote'),
  ]);
  expect(document.gaps).toBeUndefined();
});

test.each([false, true])('sections are named by the contents, or else by a heading (NCX: %s)', async (ncx) => {
  const document = await read(
    {
      'z 1.xhtml': xhtml('<p>One<del/>&nbsp;<![CDATA[a<b]]></p><h2><a id="two"/>II</h2><p>Two</p>'),
      'b.xhtml': xhtml('<p>Still two</p>'),
      'a.xhtml': xhtml(
        '<h1>The <b>End</b></h1><p>10<span class="up">6</span></p>',
        '<link rel="stylesheet" href="s.css"/>',
      ),
    },
    {
      ncx,
      toc: { 'z%201.xhtml': 'Ebb', 'z%201.xhtml#two': 'Flow & more' },
      more: { 'O/s.css': '.up{vertical-align:super}' },
    },
  );
  expect(placesOf(document)).toEqual([
    [{}, 'Title: Tides\nAuthor: A. Moon'],
    [{ section: 'Ebb' }, 'One a<b'],
    [{ section: 'Flow & more' }, '## II\n\nTwo'],
    [{ section: 'Flow & more' }, 'Still two'],
    [{ section: 'The End' }, '# The **End**\n\n10^{6}'],
  ]);
});

test('a note follows its mark, once, though it is in another file', async () => {
  const { text, gaps } = await read({
    'a.xhtml': xhtml('<p>42<a epub:type="noteref" href="n.xhtml#n1">1</a></p><p>Next</p>'),
    'n.xhtml': xhtml('<ol><li id="n1" epub:type="endnote">Roughly.</li><li>Unused</li></ol>'),
  });
  expect(text).toContain('42[^1]\n\n[^1]: Roughly.\n\nNext\n\n[section "n.xhtml"]\n2. Unused');
  expect(gaps).toBeUndefined();
});

test('DRM is refused, and a scrambled font is not', async () => {
  const locked = (Algorithm, URI) => ({
    more: {
      'META-INF/encryption.xml': `<encryption><EncryptedData><EncryptionMethod Algorithm="${Algorithm}"/><CipherData><CipherReference URI="${URI}"/></CipherData></EncryptedData></encryption>`,
    },
  });
  const chapters = { 'a.xhtml': xhtml('Text') };
  await expect(read(chapters, locked('http://www.w3.org/2001/04/xmlenc#aes128-cbc', 'O/a.xhtml'))).rejects.toThrow(
    'is encrypted',
  );
  expect((await read(chapters, locked('http://www.idpf.org/2008/embedding', 'O/font.otf'))).text).toContain('Text');
});

test('a missing chapter and a scanned one are gaps, and a cover or an ornament is not', async () => {
  const chapters = {
    'cover.xhtml': xhtml('<img src="p.png"/>'),
    'a.xhtml': xhtml('<img src="p.png" alt="Leaf"/><p>Text</p>'),
    'b.xhtml': undefined,
    'c.xhtml': xhtml('<svg><image xlink:href="p.png"/></svg>'),
  };
  const options = { toc: { 'b.xhtml': 'Lost', 'c.xhtml': 'Map' }, more: { 'O/p.png': 'png' } };
  expect((await read(chapters, options)).gaps).toEqual([
    { reason: 'section "Lost": is missing (O/b.xhtml). Give an intact copy.' },
    { reason: 'section "Map": is a picture.' },
  ]);
  const seen = await read(chapters, options, { transcriber: async () => ({ text: 'North' }) });
  expect(placesOf(seen).at(-1)).toEqual([{ section: 'Map' }, 'North']);
});

test('a scan beside text is read or is a gap, and covers and described figures are no gaps', async () => {
  const chapters = {
    'cover.xhtml': xhtml('<h1>Tides</h1><img src="p.png"/>'),
    'a.xhtml': xhtml(
      '<h1>One</h1><img src="p.png" alt="A wave"/><figure><img src="p.png"/><figcaption>Ebb</figcaption></figure>',
    ),
    'b.xhtml': xhtml('<h1>Annex</h1><img src="p.png" style="width:100%"/>'),
  };
  const options = { more: { 'O/p.png': pngStart(1400, 1200) } };
  expect((await read(chapters, options)).gaps).toEqual([{ reason: 'section "Annex": is a picture.' }]);
  const seen = await read(chapters, options, { transcriber: async () => ({ text: 'Due: 982' }) });
  expect(placesOf(seen).at(-1)).toEqual([{ section: 'Annex' }, '# Annex\n\n[picture] [text in the picture: Due: 982]']);
});

test('another archive, or a book with no text, is refused', async () => {
  await expect(readAs('a.epub', zipOf({ 'a.txt': 'a' }))).rejects.toThrow('is not an EPUB book');
  await expect(read({ 'a.xhtml': xhtml('') })).rejects.toThrow('has no text');
});
