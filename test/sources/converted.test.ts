import { chmodSync, mkdirSync, readdirSync } from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';
import { afterEach, expect, test, vi } from 'vitest';
import { convert } from '../../src/sources/converted/convert.js';
import { identify } from '../../src/sources/converted/identify.js';
import { withoutOutsideLinks } from '../../src/sources/converted/outside-links.js';
import { readAs, testWith, zipOf } from '../support/documents.js';
import { sandbox } from '../support/sandbox.js';

afterEach(() => void vi.unstubAllEnvs());

const RTF = { filter: 'Rich Text Format', target: 'docx' };

/** An OLE file's header and directory. */
function oleOf(...streams) {
  const bytes = Buffer.alloc(1024);
  bytes.write('d0cf11e0', 'hex');
  for (const [index, name] of streams.entries())
    bytes[512 + index * 128 + 64] = bytes.write(`${name}\0`, 512 + index * 128, 'utf16le');
  return bytes;
}

/** Puts a script in the place of LibreOffice, and gives the folder for temporary files. */
function fakeOffice(script) {
  const box = sandbox();
  chmodSync(box.write('bin/soffice', `#!/bin/sh\n${script}\n`), 0o755);
  mkdirSync(box.path('tmp'));
  vi.stubEnv('PATH', `${box.path('bin')}:${process.env.PATH}`);
  vi.stubEnv('TMPDIR', box.path('tmp'));
  return box;
}

testWith('soffice', 'LibreOffice converts RTF, without a picture that it links to on this computer', async () => {
  const pixel = Buffer.from('R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw==', 'base64');
  const link = `{\\field{\\*\\fldinst INCLUDEPICTURE "file://${sandbox().write('a.gif', pixel)}" \\\\d}{\\fldrslt }}`;
  const parts = unzipSync(await convert(Buffer.from(`{\\rtf1\\ansi Caf\\'e9 10{\\super 6}${link}\\par}`), RTF));
  expect(strFromU8(parts['word/document.xml'])).toMatch(/Café 10.*superscript.*>6</s);
  expect(Object.keys(parts).join()).not.toContain('media');
});

test.each([
  [oleOf('WordDocument', '1Table', 'Workbook'), 'docx', { target: 'docx', filter: 'MS Word 97' }],
  [oleOf('WordDocument', '1Table', 'Workbook'), 'xlsx', { target: 'xlsx', filter: 'MS Excel 97' }],
  [oleOf('PowerPoint Document'), 'docx', { target: 'pptx', filter: 'MS PowerPoint 97' }],
  [zipOf({ 'xl/workbook.xml': '' }), 'xlsx', { target: 'xlsx' }],
  [Buffer.from('{\\rtf1 \\{ \\bin2 {{}'), 'docx', RTF],
])('a file is known by its bytes: %#', async (bytes, expected, identity) => {
  expect(await identify(bytes, expected)).toEqual(identity);
});

test.each([
  ['a.doc', 'Just some text', 'is not the Word or RTF file'],
  ['a.xls', 'a\tb', 'to .csv, if it is text'],
  ['a.ppt', oleOf('Other'), 'is not the presentation'],
  ['a.doc', oleOf().subarray(0, 100), 'cut short'],
  ['a.rtf', '{\\rtf1 {\\b Half}', 'cut short'],
  ['a.xlsb', oleOf('EncryptedPackage'), 'is encrypted'],
  ['a.ods', zipOf({ 'META-INF/manifest.xml': '<manifest:encryption-data/>' }), 'is encrypted'],
])('%s is refused before LibreOffice could take it for text: %#', async (name, content, problem) => {
  await expect(readAs(name, content)).rejects.toThrow(problem);
});

test('a web page that is saved as .xls is read as a page', async () => {
  expect((await readAs('a.xls', '<table><tr><td>a<td>1</table>')).text).toBe('| a | 1 |');
});

test('a presentation loses its links to outside pictures, and no others', async () => {
  const xml = (href) =>
    `<d:image x:href="Pictures/a.png"/><t:a x:href="https://a.invalid"/><d:image x:href="${href}"/>`;
  const bytes = await withoutOutsideLinks(zipOf({ 'content.xml': xml('../a.png'), 'Pictures/a.png': 'a' }), 'impress8');
  expect(strFromU8(unzipSync(bytes)['content.xml'])).toBe(xml(''));
});

test.skipIf(process.platform === 'darwin')('without LibreOffice, the error gives both cures', async () => {
  vi.stubEnv('PATH', sandbox().dir);
  await expect(readAs('a.xls', oleOf('Workbook'))).rejects.toThrow('Install LibreOffice, or save the file as .xlsx');
});

test.each([
  ['exit 0', undefined, 'is encrypted or damaged'],
  ['exit 3', undefined, 'exited with status 3'],
  ['exec sleep 30', 50, 'timed out'],
])('a conversion that fails says so, and leaves nothing: %s', async (script, timeoutMs, problem) => {
  const box = fakeOffice(script);
  await expect(convert(Buffer.from('a'), { ...RTF, timeoutMs })).rejects.toThrow(problem);
  expect(readdirSync(box.path('tmp'))).toEqual([]);
});

test('the same bytes are converted once', async () => {
  const box = fakeOffice('echo run >> ../../runs; echo done > source.docx');
  for (const _ of [1, 2]) expect(String(await convert(Buffer.from('a'), RTF))).toBe('done\n');
  expect(box.read('runs')).toBe('run\n');
});
