import { odtParts } from './files.js';

export const p = (content, style = '') => `<text:p text:style-name="${style}">${content}</text:p>`;
export const style = (name, family, content, attributes = '') =>
  `<style:style style:name="${name}" style:family="${family}" ${attributes}>${content}</style:style>`;
export const cell = (text, attributes = '') => `<table:table-cell ${attributes}>${p(text)}</table:table-cell>`;
export const row = (content, attributes = '') => `<table:table-row ${attributes}>${content}</table:table-row>`;

const span = (text, name) => `<text:span text:style-name="${name}">${text}</text:span>`;
const item = (content, attributes = '') => `<text:list-item ${attributes}>${content}</text:list-item>`;
const list = (content, attributes = '') => `<text:list ${attributes}>${content}</text:list>`;
const level = (kind, number, attributes) => `<text:${kind} text:level="${number}" ${attributes}/>`;
const levels = (kind) =>
  level(kind, 1, 'style:num-format="1" style:num-suffix="."') +
  level(kind, 2, 'style:num-format="a" text:display-levels="2"');
const heading = (text, number) => `<text:h text:outline-level="${number}">${text}</text:h>`;
const region = (id, kind, content = '') =>
  `<text:changed-region text:id="${id}"><text:${kind}><office:change-info><dc:creator>Ann</dc:creator></office:change-info>${content}</text:${kind}></text:changed-region>`;
const frame = (content) => `<draw:frame svg:width="2cm" svg:height="2cm">${content}</draw:frame>`;
const COVERED = '<table:covered-table-cell/>';

/** Each is `[title, parts, text, gaps]`. */
export const ODT_CASES = [
  [
    'headings and lists have their numbers',
    odtParts(
      heading('Terms', 1) +
        heading('Fees', 2) +
        list(item(p('One') + list(item(p('Inner')))), 'xml:id="first" text:style-name="L"') +
        list(item(p('Bullet'))) +
        list(
          item(p('Two')) + item(p('Nine'), 'text:start-value="9"'),
          'text:continue-list="first" text:style-name="L"',
        ) +
        list(item(p('Anew')), 'text:style-name="L"'),
      {
        styles: `<text:outline-style>${levels('outline-level-style')}</text:outline-style><text:list-style style:name="L">${levels('list-level-style-number')}</text:list-style>`,
      },
    ),
    '# 1. Terms\n\n## 1.a Fees\n\n1. One\n  1.a Inner\n- Bullet\n2. Two\n9. Nine\n1. Anew',
  ],
  [
    'cells stay in their columns across spans and repeats',
    odtParts(
      `<table:table><table:table-header-rows>${row(cell('Route', 'table:number-rows-spanned="2"') + cell('Fare', 'table:number-columns-spanned="2"') + COVERED)}</table:table-header-rows>` +
        row(COVERED + cell('Adult') + cell('Child')) +
        row(cell('', 'table:number-columns-repeated="2"') + cell('4'), 'table:number-rows-repeated="2"') +
        `${row(cell('', 'table:number-columns-repeated="1000"'), 'table:number-rows-repeated="1000000"')}</table:table>`,
    ),
    '| Route | Fare | Fare |\n| Route | Adult | Child |\n|  |  | 4 |\n|  |  | 4 |',
  ],
  [
    'notes and comments stay apart from the sentence',
    odtParts(
      p(
        `42<text:note><text:note-citation>1</text:note-citation><text:note-body>${p('Net')}</text:note-body></text:note> in <office:annotation office:name="c"><dc:creator>Ann</dc:creator><dc:date>2024</dc:date>${p('Late')}</office:annotation>May<office:annotation-end office:name="c"/>.`,
      ),
    ),
    '42[^1] in May. [comment by Ann: (on "May") Late]\n\n[^1]: Net',
  ],
  [
    'tracked changes are marked',
    odtParts(
      `<text:tracked-changes>${region('d', 'deletion', p('50'))}${region('e', 'deletion', list(item(p('Old')) + item(p(''))))}${region('i', 'insertion')}${region('f', 'format-change')}</text:tracked-changes>` +
        p('<text:change text:change-id="d"/><text:change-start text:change-id="i"/>35') +
        p(
          'more<text:change-end text:change-id="i"/> <text:change-start text:change-id="f"/>bold<text:change-end text:change-id="f"/> <text:change text:change-id="e"/>New',
        ),
    ),
    '~~50~~[inserted: 35]\n\n[inserted: more] bold ~~Old~~\nNew',
  ],
  [
    'styles raise, lower, strike and hide text',
    odtParts(
      p(
        `10${span('6', 'Child')}\n  H${span('2', 'Down')}<text:s text:c="2"/>${span('secret', 'Hide')} <text:a xlink:href="https://example.com">site</text:a>`,
      ) + p('Gone', 'Out'),
      {
        styles:
          style('Up', 'text', '<style:text-properties style:text-position="super 58%"/>') +
          style('Child', 'text', '', 'style:parent-style-name="Up"') +
          style('Down', 'text', '<style:text-properties style:text-position="-33% 58%"/>') +
          style('Hide', 'text', '<style:text-properties text:display="none"/>') +
          style('Out', 'paragraph', '<style:text-properties style:text-line-through-style="solid"/>'),
      },
    ),
    '10^{6} H_{2}  [hidden: secret] [site](https://example.com)\n\n~~Gone~~',
  ],
  [
    'form values stand beside their labels',
    odtParts(
      '<office:forms><form:form><form:text form:id="a" form:value="0" form:current-value="48250"/><form:checkbox form:id="b" form:label="Paid" form:current-state="checked"/><form:listbox form:id="c"><form:option form:label="S" form:selected="true"/><form:option form:label="L" form:current-selected="true"/></form:listbox></form:form></office:forms>' +
        p(`Sum:${['a', 'b', 'c'].map((id) => `<draw:control draw:control="${id}"/>`).join('')}`) +
        p(
          '<field:fieldmark field:type="vnd.oasis.opendocument.field.FORMCHECKBOX"/>Agreed <text:placeholder>&lt;Name&gt;</text:placeholder>',
        ),
    ),
    'Sum: 48250 [x] Paid L\n\n[ ] Agreed [not filled in; its prompt is "Name"]',
  ],
  [
    'frames give their text, formulas and data',
    odtParts(
      `<text:section>${p(
        `Area${frame('<draw:object xlink:href="./F"/><draw:image xlink:href="./preview"/>')}${frame('<draw:image xlink:href="a.png"/><svg:desc>Logo</svg:desc>')}${frame(`<draw:text-box>${p('Boxed')}</draw:text-box>`)}${frame('<draw:object xlink:href="./C"/>')}`,
      )}</text:section>${p(frame('<draw:object-ole xlink:href="./O"/>'))}`,
      {
        types: { 'F/': 'formula', 'C/': 'chart' },
        parts: {
          'F/content.xml':
            '<math><semantics><mrow><mi>π</mi><msup><mi>r</mi><mn>2</mn></msup></mrow><annotation>code</annotation></semantics></math>',
          'C/content.xml': `<o:document-content><o:body><o:chart><chart:chart><chart:title>${p('Sales')}</chart:title><table:table>${row(cell('May') + cell('4'))}</table:table></chart:chart></o:chart></o:body></o:document-content>`,
        },
      },
    ),
    'Area [equation: πr^{2}] [picture: Logo]\n\nBoxed\n\n[chart: Sales]\n| May | 4 |\n\n[embedded object: not read]',
    ['has an embedded or linked object that cannot be read. Give it as a file of its own.'],
  ],
  [
    'only the headers and footers in use are read',
    odtParts(p('Text'), {
      masters: `<style:master-page style:name="Standard"><style:header>${p('Draft')}</style:header><style:footer>${p('<text:page-number>3</text:page-number>')}</style:footer></style:master-page><style:master-page style:name="Other"><style:header>${p('Unused')}</style:header></style:master-page>`,
    }),
    '[header: Draft]\n\nText',
  ],
];
