import { expect, test } from 'vitest';
import { documentSchema } from '../../../src/sources/document.js';
import { DOCX_CASES } from './docx-cases.js';
import { docxParts, odtParts, pptxParts, relations } from './files.js';
import { mutated, randomFrom } from './mutate.js';
import { ODT_CASES } from './odt-cases.js';
import { PPTX_CASES } from './pptx-cases.js';
import { gapsOf, readBytes, readParts } from './reading.js';

const WORKBOOK = { '_rels/.rels': relations({ a: ['officeDocument', 'xl/book.xml'] }), 'xl/book.xml': '<workbook/>' };

test.each([
  ['a.docx', 'is a PowerPoint file, unlike its name. Rename it to .pptx.', pptxParts([])],
  ['a.docx', 'is an OpenDocument text, unlike its name. Rename it to .odt.', odtParts('')],
  ['a.pptx', 'is an Excel file, unlike its name. Rename it to .xlsx.', WORKBOOK],
  ['a.odt', 'is a Word file, unlike its name. Rename it to .docx.', docxParts('')],
  ['a.odt', 'is an OpenDocument spreadsheet', { mimetype: 'application/vnd.oasis.opendocument.spreadsheet' }],
  ['a.docx', 'is not a Word file, unlike its name.', { 'notes.txt': 'Text' }],
  ['a.docx', 'is damaged (word/document.xml: ', docxParts('<w:p>')],
])('%s %s', async (name, problem, parts) => {
  await expect(readParts(name, parts)).rejects.toThrow(`${name}: ${problem}`);
});

test.each([
  ['a.docx', DOCX_CASES],
  ['a.odt', ODT_CASES],
  ['a.pptx', PPTX_CASES],
])('a mutated %s is read, or is refused with advice', async (name, cases) => {
  const random = randomFrom(1);
  for (let round = 0; round < 40; round++) {
    const outcome = await readBytes(name, mutated(cases[round % cases.length][1], random)).catch((error) => error);
    const problems = outcome instanceof Error ? [outcome.message] : gapsOf(documentSchema.parse(outcome));
    for (const problem of problems) expect(problem).toMatch(/: (?:is|has) .*\.$|^(?:is|has) .*\.$/s);
    expect(outcome.text ?? '').not.toContain('\0');
  }
});
