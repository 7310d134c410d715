import { zipOf } from './documents.js';

export const relationsXml = (...relations) =>
  `<Relationships>${relations
    .map(([id, kind, target]) => {
      const mode = /^https?:/.test(target) ? ' TargetMode="External"' : '';
      return `<Relationship Id="${id}" Type="http://schemas/${kind}" Target="${target}"${mode}/>`;
    })
    .join('')}</Relationships>`;

/** A cell is text, a number, null, or its own XML. Rows and cells have no `r`. */
export function sheetXml(rows, { merges = [], after = '' } = {}) {
  const cellXml = (cell) => {
    if (cell === null) return '<c/>';
    if (typeof cell === 'number') return `<c><v>${cell}</v></c>`;
    return cell.startsWith('<c') ? cell : `<c t="inlineStr"><is><t>${cell}</t></is></c>`;
  };
  const data = rows.map((row) => (typeof row === 'string' ? row : `<row>${row.map(cellXml).join('')}</row>`)).join('');
  const merged = merges.map((ref) => `<mergeCell ref="${ref}"/>`).join('');
  return `<worksheet><dimension ref="A1:XFD1048576"/><sheetData>${data}</sheetData><mergeCells>${merged}</mergeCells>${after}</worksheet>`;
}

/** Style 1 is struck out, and `formats`, as codes or built-in ids, are styles 2 and up. */
export function workbookParts(sheets, { formats = [], strings = [], settings = '', hidden = [], parts = {} } = {}) {
  const names = Object.keys(sheets);
  const idOf = (format, at) => (typeof format === 'number' ? format : 164 + at);
  const codes = formats.map(
    (code, at) => `<numFmt numFmtId="${164 + at}" formatCode='${String(code).replaceAll('<', '&lt;')}'/>`,
  );
  const styles = formats.map((format, at) => `<xf numFmtId="${idOf(format, at)}"/>`);
  const listed = names.map(
    (name, at) => `<sheet name="${name}" r:id="s${at}"${hidden.includes(name) ? ' state="hidden"' : ''}/>`,
  );
  return {
    '_rels/.rels': relationsXml(['a', 'officeDocument', 'xl/workbook.xml']),
    'xl/workbook.xml': `<workbook>${settings}<sheets>${listed.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relationsXml(
      ['a', 'styles', 'styles.xml'],
      ['b', 'sharedStrings', 'strings.xml'],
      ['c', 'person', 'people.xml'],
      ...names.map((_, at) => [`s${at}`, 'worksheet', `sheet${at}.xml`]),
    ),
    'xl/styles.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><fonts><font/><font><strike/></font></fonts><cellStyleXfs><xf numFmtId="9"/></cellStyleXfs><cellXfs><xf/><xf fontId="1"/>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/strings.xml': `<sst>${strings.map((item) => `<si>${item}</si>`).join('')}</sst>`,
    ...Object.fromEntries(
      Object.values(sheets).map((sheet, at) => [`xl/sheet${at}.xml`, Array.isArray(sheet) ? sheetXml(sheet) : sheet]),
    ),
    ...parts,
  };
}

export const workbookOf = (sheets, options) => zipOf(workbookParts(sheets, options));
