import { zipOf } from '../../support/documents.js';
import { CHART, CHART_TEXT, DIAGRAM, DIAGRAM_TEXT, docxParts, p, run, set } from './files.js';

export const cell = (content, format = '') =>
  `<w:tc><w:tcPr>${format}</w:tcPr>${/^<w:(?:p|tbl)>/.test(content) ? content : p(content)}</w:tc>`;
export const row = (...cells) => `<w:tr>${cells.map((one) => (one.startsWith('<') ? one : cell(one))).join('')}</w:tr>`;
export const table = (...rows) => `<w:tbl><w:tblPr/>${rows.join('')}</w:tbl>`;
export const noteMark = (id, kind = 'footnote') =>
  `<w:r><w:rPr>${set('vertAlign', 'superscript')}</w:rPr><w:${kind}Reference w:id="${id}"/></w:r>`;
export const note = (id, text, kind = 'footnote') => `<w:${kind} w:id="${id}">${p(text)}</w:${kind}>`;
export const drawing = (content, inches = 1, properties = '') =>
  `<w:r><w:drawing><wp:inline><wp:extent cx="${inches * 914400}" cy="${inches * 914400}"/><wp:docPr ${properties}/><a:graphic><a:graphicData>${content}</a:graphicData></a:graphic></wp:inline></w:drawing></w:r>`;

const style = (id, content) => `<w:style w:styleId="${id}">${content}</w:style>`;
const level = (depth, format, pattern, rest = '') =>
  `<w:lvl w:ilvl="${depth}">${set('start', 1)}${set('numFmt', format)}${set('lvlText', pattern)}${rest}</w:lvl>`;
const list = (id, definition, rest = '') => `<w:num w:numId="${id}">${set('abstractNumId', definition)}${rest}</w:num>`;
const inList = (id, depth = 0) => `<w:numPr>${set('ilvl', depth)}${set('numId', id)}</w:numPr>`;
const numbering =
  `<w:abstractNum w:abstractNumId="0">${level(0, 'decimal', '%1.')}${level(1, 'decimal', '%1.%2')}${level(2, 'lowerLetter', '(%3)')}</w:abstractNum>` +
  `<w:abstractNum w:abstractNumId="1">${level(0, 'upperRoman', 'Article %1')}${level(1, 'decimalZero', '%1.%2', `<w:isLgl/>${set('pStyle', 'Clause')}`)}${level(2, 'bullet', 'o')}</w:abstractNum>` +
  list(1, 0) +
  list(2, 0) +
  list(3, 0, `<w:lvlOverride w:ilvl="0">${set('startOverride', 7)}</w:lvlOverride>`) +
  list(4, 1);
const mark = (type, form = '') =>
  `<w:r><w:fldChar w:fldCharType="${type}">${form && `<w:ffData>${form}</w:ffData>`}</w:fldChar></w:r>`;
const code = (text) => `<w:r><w:instrText>${text}</w:instrText></w:r>`;
const field = (instruction, result, form) =>
  mark('begin', form) + instruction + mark('separate') + result + mark('end');
const control = (properties, content) =>
  `<w:sdt><w:sdtPr>${properties}</w:sdtPr><w:sdtContent>${content}</w:sdtContent></w:sdt>`;
const deleted = (text, name = 'del') => `<w:${name}><w:r><w:delText>${text}</w:delText></w:r></w:${name}>`;
const box = `<w:txbxContent>${p('In the box')}</w:txbxContent>`;
const term = (text) => `<m:r><m:t>${text}</m:t></m:r>`;
const margin = (kind, type, id) => `<w:${kind}Reference w:type="${type}" r:id="${id}"/>`;
const object = (id, program) =>
  `<w:r><w:object><v:shape><v:imagedata r:id="preview"/></v:shape><o:OLEObject ProgID="${program}" r:id="${id}"/></w:object></w:r>`;

/** Each is `[title, parts, text, gaps]`. */
export const DOCX_CASES = [
  [
    'clauses have the numbers that Word shows',
    docxParts(
      [
        [1, 0],
        [1, 1],
        [1, 1],
        [1, 2],
        [2, 0],
        [2, 1],
        [3, 0],
        [3, 0],
        [0, 0],
      ]
        .map(([id, depth]) => p('Text', inList(id, depth)))
        .join(''),
      { numbering },
    ),
    '1. Text\n  1.1 Text\n  1.2 Text\n    (a) Text\n2. Text\n  2.1 Text\n7. Text\n8. Text\n\nText',
  ],
  [
    'styles give headings and numbers',
    docxParts(p('Terms', set('pStyle', 'Own')) + p('Pay', set('pStyle', 'Clause')) + p('Soon', inList(4, 2)), {
      numbering,
      styles:
        style('berschrift2', `${set('name', 'heading 2')}<w:pPr>${inList(4)}</w:pPr>`) +
        style('Own', set('basedOn', 'berschrift2')) +
        style('Clause', `${set('basedOn', 'Clause')}<w:pPr><w:numPr>${set('numId', 4)}</w:numPr></w:pPr>`),
    }),
    '## Article I Terms\n\n  1.01 Pay\n    - Soon',
  ],
  [
    'a deleted clause takes no number from the next',
    docxParts(p(deleted('Old'), `${inList(1)}<w:rPr><w:del/></w:rPr>`) + p('New', inList(1)), { numbering }),
    '~~1.~~ ~~Old~~\n1. New',
  ],
  [
    'cells stay in their columns',
    docxParts(
      table(
        row(cell('Route', set('vMerge', 'restart')), cell('Fare', set('gridSpan', 2))),
        row(cell('', '<w:vMerge/>'), 'Adult', 'Child'),
        row(`<w:trPr>${set('gridBefore', 2)}</w:trPr>`, '4'),
        control('', row('North', '', cell(table(row('a', 'b')) + p('')))),
      ) + table(row(cell(p('Framed') + p('text')))),
    ),
    '| Route | Fare | Fare |\n| Route | Adult | Child |\n|  |  | 4 |\n| North |  | \\| a \\| b \\| |\n\nFramed\n\ntext',
  ],
  [
    'notes follow the block that marks them, once',
    docxParts(
      p(run('42') + noteMark(5) + noteMark(1, 'endnote')) +
        table(row(cell(run('A') + noteMark(2), set('gridSpan', 2)), 'B')) +
        p(noteMark(9)),
      { footnotes: note(2, 'Second') + note(5, 'First'), endnotes: note(1, 'Last', 'endnote') },
    ),
    '42[^1][^i]\n\n[^1]: First\n\n[^i]: Last\n\n| A[^2] | A[^2] | B |\n\n[^2]: Second\n\n[^?]',
    ['has a note whose text is missing. Give an intact copy.'],
  ],
  [
    'a comment names its author and its words, and leaves the sentence whole',
    docxParts(
      p(
        `${run('Pay in ')}<w:commentRangeStart w:id="0"/>${run('30')}<w:commentRangeEnd w:id="0"/><w:r><w:commentReference w:id="0"/></w:r>${run(' days.')}`,
      ),
      { comments: `<w:comment w:id="0" w:author="Ann">${p('Too long')}</w:comment>` },
    ),
    'Pay in 30 days. [comment by Ann: (on "30") Too long]',
  ],
  [
    'tracked changes are marked',
    docxParts(
      p(
        `${deleted('5')}${deleted('0')}<w:ins>${run('35')}</w:ins>${run(' and ')}${deleted('here', 'moveFrom')}<w:moveTo>${run(' there')}</w:moveTo>`,
      ) +
        table(row('<w:trPr><w:del/></w:trPr>', 'a', 'b'), row('<w:trPr><w:ins/></w:trPr>', 'c', 'd')) +
        p(run('Plain', '<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>')),
    ),
    '~~50~~[inserted: 35] and ~~here~~ [inserted: there]\n\n| ~~a~~ | ~~b~~ |\n| [inserted: c] | [inserted: d] |\n\nPlain',
  ],
  [
    'raised, lowered, struck and hidden text is marked, also through styles',
    docxParts(
      p(
        run('10') +
          run('6', set('rStyle', 'Up')) +
          run(' H') +
          run('2', set('vertAlign', 'subscript')) +
          run(' m') +
          run('3', set('position', 8)) +
          run(' secret', '<w:vanish/>'),
      ) + p(run('Gone ') + run('kept', set('strike', 0)), set('pStyle', 'Out')),
      {
        styles:
          style('Up', `<w:rPr>${set('vertAlign', 'superscript')}</w:rPr>`) + style('Out', '<w:rPr><w:strike/></w:rPr>'),
      },
    ),
    '10^{6} H_{2} m^{3} [hidden: secret]\n\n~~Gone~~ kept',
  ],
  [
    'fields give their results, and links their addresses',
    docxParts(
      p(`<w:hyperlink r:id="web">${run('The ')}${run('site')}</w:hyperlink>`) +
        p(field(code('HYPERLINK "https://example.com/b"'), run('Other'))) +
        p(field(code('IF ') + field(code('MERGEFIELD x'), run('1')) + code('= 1 "Yes" "No"'), run('Yes'))),
      { links: { web: ['hyperlink', 'https://example.com/a'] } },
    ),
    '[The site](https://example.com/a)\n\n[Other](https://example.com/b)\n\nYes',
  ],
  [
    'form values stand beside their labels, and a prompt is no value',
    docxParts(
      [
        run('Name: ') + control('', run('Ann')),
        run('Date:') + control('<w:showingPlcHdr/>', run('Click or tap to enter a date.')),
        control('<w:showingPlcHdr/>', run('Com') + run('pany')),
        control('<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>', run('☒')) + run('Agreed'),
        field(code('FORMCHECKBOX'), '', `<w:checkBox>${set('default', 1)}${set('checked', 0)}</w:checkBox>`) +
          run('Paid'),
        run('Size:') +
          field(
            code('FORMDROPDOWN'),
            '',
            `<w:ddList>${set('result', 1)}${set('listEntry', 'S')}${set('listEntry', 'L')}</w:ddList>`,
          ),
        run('Sum: ') + field(code('FORMTEXT'), run('48250'), '<w:textInput/>'),
        run('Tax: ') + field(code('FORMTEXT'), run('\u2002\u2002'), '<w:textInput/>'),
      ]
        .map((content) => p(content))
        .join(''),
    ),
    'Name: Ann\n\nDate: [not filled in]\n\n[not filled in; its prompt is "Company"]\n\n[x] Agreed\n\n[ ] Paid\n\nSize: L\n\nSum: 48250\n\nTax: [not filled in]',
  ],
  [
    'a text box comes once',
    docxParts(
      p(
        `<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing>${box}</w:drawing></mc:Choice><mc:Fallback><w:pict>${box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>${run('Beside')}`,
      ),
    ),
    'Beside\n\nIn the box',
  ],
  [
    'each header and footer that is shown comes once',
    docxParts(
      `${p('Text', `<w:sectPr>${margin('header', 'default', 'a')}${margin('header', 'first', 'off')}</w:sectPr>`)}<w:sectPr>${margin('header', 'default', 'b')}${margin('footer', 'default', 'c')}</w:sectPr>`,
      {
        links: { a: ['header', 'a.xml'], b: ['header', 'b.xml'], c: ['footer', 'c.xml'], off: ['header', 'off.xml'] },
        parts: {
          'word/a.xml': `<w:hdr>${p('Draft')}</w:hdr>`,
          'word/b.xml': `<w:hdr>${p('Draft')}</w:hdr>`,
          'word/c.xml': `<w:ftr>${p(run('Page ') + field(code(' PAGE '), run('7')))}</w:ftr>`,
          'word/off.xml': `<w:hdr>${p('Unused')}</w:hdr>`,
        },
      },
    ),
    '[header: Draft]\n\nText\n\n[footer: Page #]',
  ],
  [
    'equations and symbols keep their meaning',
    docxParts(
      p(
        `<m:oMath>${term('x=')}<m:f><m:num>${term('1+')}<m:rad><m:deg/><m:e><m:sSup><m:e>${term('b')}</m:e><m:sup>${term('2')}</m:sup></m:sSup></m:e></m:rad></m:num><m:den>${term('2a')}</m:den></m:f>${term('+1')}<m:f><m:num>${term('1')}</m:num><m:den>${term('2')}</m:den></m:f></m:oMath>`,
      ) +
        p(
          `<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>${run('5 ')}${run('m', '<w:rFonts w:ascii="Symbol"/>')}${run('g ')}<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Other" w:char="F021"/></w:r>`,
        ),
    ),
    '[equation: x=(1+√(b^{2}))/(2a)+1(1/2)]\n\n≤5 μg [x][symbol]',
  ],
  [
    'charts give their data, and SmartArt its points',
    docxParts(
      p(drawing('<c:chart r:id="a"/>') + drawing('<dgm:relIds r:dm="b"/>') + drawing('<c:chart r:id="lost"/>')),
      {
        links: { a: ['chart', 'a.xml'], b: ['diagramData', 'b.xml'] },
        parts: { 'word/a.xml': CHART, 'word/b.xml': DIAGRAM },
      },
    ),
    `${CHART_TEXT}\n\n${DIAGRAM_TEXT}\n\n[chart: not read]`,
    ['has a chart whose content is missing or damaged. Save the file as PDF, and give that.'],
  ],
  [
    'inner files are read where they stand, or are gaps',
    docxParts(`<w:altChunk r:id="a"/>${p(object('b', 'Word.Document.12'))}${p(object('c', 'Visio.Drawing.11'))}`, {
      links: { a: ['aFChunk', 'a.dat'], b: ['package', 'b.docx'], c: ['oleObject', 'c.bin'] },
      parts: {
        'word/a.dat': zipOf(docxParts(p('Imported'))),
        'word/b.docx': zipOf(docxParts(p('Inner'))),
        'word/c.bin': 'x',
      },
    }),
    'Imported\n\n[embedded file "b.docx"]\nInner\n[end of the embedded file]\n\n[embedded object: not read]',
    ['has an embedded or linked object (Visio.Drawing.11) that cannot be read. Give it as a file of its own.'],
  ],
];
