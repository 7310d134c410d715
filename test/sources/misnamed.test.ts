import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readSource } from '../../src/sources/source.js';
import { readAs, zipOf } from '../support/documents.js';
import { pdfOf, serving } from '../support/toolbox.js';
import { workbookOf } from '../support/workbooks.js';
import { docxParts, p } from './office/files.js';

const WORD = zipOf(docxParts(p('Terms')));
const WORKBOOK = workbookOf({ S: [['n'], [1]] });
const GIF = Buffer.from('R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw==', 'base64');

test.each([
  ['a.csv', 'is an Excel file, unlike its name. Rename it to .xlsx.', WORKBOOK],
  ['a.csv', 'is a ZIP archive. Unpack it', zipOf({ 'a.csv': 'n\n1' })],
  ['a.jsonl', 'is a compressed file or an archive. Unpack it', gzipSync('{}')],
  ['a.csv', 'has a NUL character in line 2', 'id,name\r\n1,Zoë\0\r\n2,Bo'],
  ['a.txt', 'holds binary data', Buffer.from('Достопримечательности города', 'utf16le')],
  ['a.pdf', 'is a Word file, unlike its name. Rename it to .docx.', WORD],
  ['a.pdf', 'is a web page, unlike its name. Rename it to .html.', '<!DOCTYPE html><p>Sign in'],
  ['a.pdf', 'is a picture, unlike its name. Rename it to .gif.', GIF],
  ['a.pdf', 'is not the PDF file that its name says. Correct its name', 'Not found'],
  ['a.pdf', 'is empty', ''],
  ['a.xlsx', 'is a Word file, unlike its name. Rename it to .docx.', WORD],
  ['download', 'is a ZIP archive. Unpack it', zipOf({ 'a.docx': WORD })],
])('%s %s', async (name, problem, content) => {
  await expect(readAs(name, content)).rejects.toThrow(`${name}: ${problem}`);
});

test('a PDF may have other bytes before its header', async () => {
  const bytes = Buffer.concat([Buffer.from('<p>Warning'.padEnd(1000)), await pdfOf('First')]);
  expect((await readAs('a.pdf', bytes)).text).toBe('[page 1]\nFirst');
});

test('a file with no extension is read by its bytes', async () => {
  expect((await readAs('download', WORKBOOK, { rows: true })).text).toBe('{"n":"1"}\n');
  expect((await readAs('download', GIF, { transcriber: async () => ({ text: 'Hi' }) })).text).toBe('Hi');
  expect((await readAs('download', 'GIF89a is a format')).text).toBe('GIF89a is a format');
  const { url } = await serving(WORD, { 'content-type': 'application/octet-stream' });
  expect(await readSource(url)).toBe('Terms');
});
