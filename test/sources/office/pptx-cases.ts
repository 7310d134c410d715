import { CHART, CHART_TEXT, DIAGRAM, DIAGRAM_TEXT, frame, line, pptxParts, relations, shape, sheet } from './files.js';

const at = (text, ...box) => shape(text, { box });
const graphic = (content) =>
  `<p:graphicFrame><a:graphic><a:graphicData>${content}</a:graphicData></a:graphic></p:graphicFrame>`;
const cell = (text, attributes = '') => `<a:tc ${attributes}><a:txBody>${line(text)}</a:txBody></a:tc>`;
const run = (text, attributes = '', content = '') =>
  `<a:r><a:rPr ${attributes}>${content}</a:rPr><a:t>${text}</a:t></a:r>`;
const numbered = (text, depth, type) =>
  line(text, `<a:pPr lvl="${depth}"><a:buAutoNum type="${type}" startAt="${depth ? 1 : 3}"/></a:pPr>`);
const picture = (size, identity = '', media = '') =>
  `<p:pic><p:nvPicPr><p:cNvPr ${identity}/><p:nvPr>${media}</p:nvPr></p:nvPicPr><p:blipFill><a:blip r:embed="a"/></p:blipFill><p:spPr>${frame([0, 10, size, size])}</p:spPr></p:pic>`;
const image = { a: ['image', 'a.png'] };
const layout = { a: ['slideLayout', 'layout.xml'] };

/** Each is `[title, parts, the text of each slide, gaps]`. */
export const PPTX_CASES = [
  [
    "slides are in the presentation's order, and a hidden one is marked",
    pptxParts([{ shapes: shape('First') }, { shapes: shape('Second'), attributes: 'show="0"' }, { shapes: '' }]),
    ['First', '[hidden slide]\n\nSecond', '(no text on this slide)'],
  ],
  [
    'the title is first, a column stays together, and so does a label with its value',
    pptxParts([
      {
        shapes:
          at('Dear', 55, 31, 40, 50) +
          at('Cheap', 5, 31, 40, 50) +
          at('Cons', 55, 20, 40, 10) +
          at('Pros', 5, 20, 40, 10) +
          shape('Choice', { role: 'type="title"', box: [0, 90, 100, 10] }) +
          shape('1', { role: 'type="sldNum"' }),
      },
      {
        shapes: [0, 1, 2]
          .map((index) => at(`${index}`, 70, index * 12, 20, 10) + at('abc'[index], 0, index * 12, 20, 10))
          .join(''),
      },
      {
        shapes: `${at('Last', 0, 60, 50, 10)}<p:grpSp><p:grpSpPr>${frame([0, 0, 50, 50])}</p:grpSpPr>${at('Two', 0, 900, 9, 9)}${at('One', 0, 800, 9, 9)}</p:grpSp>`,
      },
    ]),
    ['# Choice\n\nPros\n\nCheap\n\nCons\n\nDear', 'a\n\n0\n\nb\n\n1\n\nc\n\n2', 'One\n\nTwo\n\nLast'],
  ],
  [
    'placeholders take their positions and bullets from the layout and the master',
    pptxParts(
      [
        { shapes: shape('Below', { role: 'idx="1"' }) + at('Above', 0, 20, 50, 10), links: layout },
        {
          shapes: shape(
            numbered('A', 0, 'arabicPeriod') + numbered('B', 1, 'alphaLcParenR') + numbered('C', 0, 'arabicPeriod'),
          ),
          links: layout,
        },
      ],
      {
        parts: {
          'ppt/layout.xml': sheet(shape('Click to edit', { role: 'idx="1"', box: [0, 50, 50, 10] })),
          'ppt/_rels/layout.xml.rels': relations({ a: ['slideMaster', 'master.xml'] }),
          'ppt/master.xml': sheet(
            shape('Confidential'),
            '',
            '<p:txStyles><p:bodyStyle><a:lvl1pPr><a:buChar char="•"/></a:lvl1pPr></p:bodyStyle></p:txStyles>',
          ),
        },
      },
    ),
    ["Above\n\n- Below\n\n[on this slide's layout: Confidential]", '3. A\n  a) B\n4. C'],
  ],
  [
    'raised, lowered, struck, linked and hidden text is marked',
    pptxParts([
      {
        shapes:
          shape(
            `<a:p>${run('10')}${run('6', 'baseline="30000"')}${run(' H')}${run('2', 'baseline="-25000"')}<a:br/>${run('50', 'strike="sngStrike"')}${run('35', 'strike="noStrike"', '<a:hlinkClick r:id="a"/>')}</a:p>`,
          ) + shape('Secret', { identity: 'hidden="1"' }),
        links: { a: ['hyperlink', 'https://example.com'] },
      },
    ]),
    ['10^{6} H_{2}\n~~50~~[35](https://example.com)\n\n[hidden: Secret]'],
  ],
  [
    'tables, charts, SmartArt and connectors keep their structure',
    pptxParts(
      [
        {
          shapes: graphic(
            `<a:tbl><a:tr>${cell('Route', 'rowSpan="2"')}${cell('Fare', 'gridSpan="2"')}${cell('', 'hMerge="1"')}</a:tr><a:tr>${cell('', 'vMerge="1"')}${cell('')}${cell('4')}</a:tr></a:tbl>`,
          ),
        },
        {
          shapes: graphic('<c:chart r:id="a"/>') + graphic('<dgm:relIds r:dm="b"/>'),
          links: { a: ['chart', 'a.xml'], b: ['diagramData', 'b.xml'] },
        },
        {
          shapes: `${shape('Pay', { identity: 'id="1"' })}${shape('Order', { identity: 'id="2"' })}<p:cxnSp><p:nvCxnSpPr><p:cNvCxnSpPr><a:stCxn id="2"/><a:endCxn id="1"/></p:cNvCxnSpPr></p:nvCxnSpPr><p:spPr><a:ln><a:tailEnd type="arrow"/></a:ln></p:spPr></p:cxnSp>`,
        },
      ],
      { parts: { 'ppt/a.xml': CHART, 'ppt/b.xml': DIAGRAM } },
    ),
    [
      '| Route | Fare | Fare |\n| Route |  | 4 |',
      `${CHART_TEXT}\n\n${DIAGRAM_TEXT}`,
      'Pay\n\nOrder\n\n[connector: Order → Pay]',
    ],
  ],
  [
    'notes and both kinds of comment follow the slide',
    pptxParts(
      [
        {
          shapes: shape('Text'),
          links: { a: ['notesSlide', 'notes.xml'], b: ['comments', 'old.xml'], c: ['comments', 'new.xml'] },
        },
      ],
      {
        links: { a: ['commentAuthors', 'a.xml'], b: ['authors', 'b.xml'] },
        parts: {
          'ppt/notes.xml': sheet(
            shape('Say this', { role: 'type="body"' }) +
              shape('1', { role: 'type="sldNum"' }) +
              shape('<a:p><a:fld type="slidenum"><a:t>&lt;number&gt;</a:t></a:fld></a:p>'),
          ),
          'ppt/a.xml': '<p:cmAuthorLst><p:cmAuthor id="0" name="Ann"/></p:cmAuthorLst>',
          'ppt/b.xml': '<q:authorLst><q:author id="{B}" name="Bo"/></q:authorLst>',
          'ppt/old.xml': '<p:cmLst><p:cm authorId="0"><p:text>Old</p:text></p:cm></p:cmLst>',
          'ppt/new.xml': `<q:cmLst><q:cm authorId="{B}"><q:replyLst><q:reply authorId="{B}"><q:txBody>${line('Reply')}</q:txBody></q:reply></q:replyLst><q:txBody>${line('New')}</q:txBody></q:cm></q:cmLst>`,
        },
      },
    ),
    ['Text\n\n[speaker notes]\nSay this\n\n[comment by Ann: Old]\n[comment by Bo: New]\n[comment by Bo: Reply]'],
  ],
  [
    'large pictures and videos are gaps, and logos are not',
    pptxParts(
      [
        picture(10, 'descr="Logo"') + shape('Text'),
        picture(60) + shape('Text'),
        picture(90),
        picture(60, '', '<a:videoFile/>'),
      ].map((shapes) => ({ shapes, links: image })),
      { parts: { 'ppt/a.png': 'pixels' } },
    ),
    ['Text\n\n[picture: Logo]', 'Text\n\n[picture]', '(not read)', '[audio or video]'],
    [
      'slide 4: has audio or video, which cannot be read. Give a transcript too, if it matters.',
      'slides 2–3: is a picture.',
    ],
  ],
  [
    'a broken slide is a gap, and the others keep their numbers',
    pptxParts([{ shapes: '' }, { shapes: shape('Text') }], { parts: { 'ppt/slide2.xml': '<other/>' } }),
    ['(not read)', 'Text'],
    ['slide 1: is damaged (ppt/slide2.xml is no slide). Give an intact copy.'],
  ],
];
