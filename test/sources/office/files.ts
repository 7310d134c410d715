// The readers go by names without prefixes, so these files declare no namespaces.

const TYPES = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

/** By id, each as `[kind, target]`. */
export const relations = (all) =>
  `<Relationships>${Object.entries(all)
    .map(
      ([id, [kind, target]]) =>
        `<Relationship Id="${id}" Type="${TYPES}/${kind}" Target="${target}"${target.includes('://') ? ' TargetMode="External"' : ''}/>`,
    )
    .join('')}</Relationships>`;

export const run = (text, format = '') => `<w:r><w:rPr>${format}</w:rPr><w:t>${text}</w:t></w:r>`;
/** `content` is text, or XML if it starts with a tag. */
export const p = (content, format = '') =>
  `<w:p><w:pPr>${format}</w:pPr>${content.startsWith('<') ? content : run(content)}</w:p>`;
export const set = (name, value) => `<w:${name} w:val="${value}"/>`;

/** `kinds` gives parts such as `styles` by their content. `links` and `parts` are any others. */
export function docxParts(body, { links = {}, parts = {}, pages = 0, characters = 0, ...kinds } = {}) {
  const own = Object.keys(kinds);
  return {
    '_rels/.rels': relations({ a: ['officeDocument', 'word/document.xml'], b: ['extended-properties', 'app.xml'] }),
    'app.xml': `<Properties><Pages>${pages}</Pages><CharactersWithSpaces>${characters}</CharactersWithSpaces></Properties>`,
    'word/document.xml': `<?xml version="1.0"?><w:document><w:body>${body}</w:body></w:document>`,
    'word/_rels/document.xml.rels': relations({
      ...Object.fromEntries(own.map((kind) => [kind, [kind, `${kind}.xml`]])),
      ...links,
    }),
    ...Object.fromEntries(own.map((kind) => [`word/${kind}.xml`, `<w:${kind}>${kinds[kind]}</w:${kind}>`])),
    ...parts,
  };
}

export function odtParts(body, { styles = '', masters = '', types = {}, parts = {} } = {}) {
  const entries = Object.entries(types).map(
    ([path, type]) => `<m:file-entry m:full-path="${path}" m:media-type="application/vnd.oasis.opendocument.${type}"/>`,
  );
  return {
    mimetype: 'application/vnd.oasis.opendocument.text',
    'META-INF/manifest.xml': `<m:manifest>${entries.join('')}</m:manifest>`,
    'content.xml': `<office:document-content><office:body><office:text>${body}</office:text></office:body></office:document-content>`,
    'styles.xml': `<office:document-styles><office:styles>${styles}</office:styles><office:master-styles>${masters}</office:master-styles></office:document-styles>`,
    ...parts,
  };
}

export const line = (text, format = '') => `<a:p>${format}<a:r><a:t>${text}</a:t></a:r></a:p>`;
export const frame = ([x, y, width, height]) =>
  `<a:xfrm><a:off x="${x}" y="${y}"/><a:ext cx="${width}" cy="${height}"/></a:xfrm>`;
/** `content` is text, or paragraphs if it starts with a tag. A slide is 100 by 100. */
export const shape = (content, { box = undefined, role = '', identity = '' } = {}) =>
  `<p:sp><p:nvSpPr><p:cNvPr ${identity}/><p:nvPr>${role && `<p:ph ${role}/>`}</p:nvPr></p:nvSpPr><p:spPr>${box ? frame(box) : ''}</p:spPr><p:txBody>${content.startsWith('<') ? content : line(content)}</p:txBody></p:sp>`;
export const sheet = (shapes, attributes = '', rest = '') =>
  `<p:sld ${attributes}><p:cSld><p:spTree>${shapes}</p:spTree></p:cSld>${rest}</p:sld>`;

/** Each slide is `{shapes, attributes, links}`. Their parts are numbered backwards, as after a reordering. */
export function pptxParts(slides, { links = {}, parts = {} } = {}) {
  const nameOf = (index) => `slide${slides.length - index}.xml`;
  return {
    '_rels/.rels': relations({ a: ['officeDocument', 'ppt/presentation.xml'] }),
    'ppt/presentation.xml': `<p:presentation><p:sldIdLst>${slides.map((_, index) => `<p:sldId id="9${index}" r:id="s${index}"/>`).join('')}</p:sldIdLst><p:sldSz cx="100" cy="100"/></p:presentation>`,
    'ppt/_rels/presentation.xml.rels': relations({
      ...Object.fromEntries(slides.map((_, index) => [`s${index}`, ['slide', nameOf(index)]])),
      ...links,
    }),
    ...Object.fromEntries(
      slides.flatMap((slide, index) => [
        [`ppt/${nameOf(index)}`, sheet(slide.shapes, slide.attributes)],
        [`ppt/_rels/${nameOf(index)}.rels`, relations(slide.links ?? {})],
      ]),
    ),
    ...parts,
  };
}

const cache = (kind, format, values) =>
  `<c:${kind}Ref><c:f>A1</c:f><c:${kind}Cache>${format && `<c:formatCode>${format}</c:formatCode>`}${Object.entries(
    values,
  )
    .map(([index, value]) => `<c:pt idx="${index}"><c:v>${value}</c:v></c:pt>`)
    .join('')}</c:${kind}Cache></c:${kind}Ref>`;
const series = (name, format, values) =>
  `<c:ser><c:tx>${cache('str', '', [name])}</c:tx><c:cat>${cache('num', 'm/d/yyyy', [45292, 45323])}</c:cat><c:val>${cache('num', format, values)}</c:val></c:ser>`;
export const CHART = `<c:chartSpace><c:chart><c:title><c:tx><c:rich>${line('Sales')}</c:rich></c:tx></c:title><c:plotArea><c:barChart>${series('Units', 'General', { 1: '4.4000000000000004' })}${series('Share', '0%', [0.07, 0.5])}</c:barChart></c:plotArea></c:chart></c:chartSpace>`;
export const CHART_TEXT = '[chart: Sales]\n|  | Units | Share |\n| 2024-01-01 |  | 7% |\n| 2024-02-01 | 4.4 | 50% |';

const point = (id) => `<dgm:pt modelId="${id}"><dgm:t>${line(id)}</dgm:t></dgm:pt>`;
const under = (parent, child, order) => `<dgm:cxn srcId="${parent}" destId="${child}" srcOrd="${order}"/>`;
export const DIAGRAM = `<dgm:dataModel><dgm:ptLst><dgm:pt modelId="0" type="doc"/>${['Sales', 'Legal', 'Chief'].map(point).join('')}</dgm:ptLst><dgm:cxnLst>${under('Chief', 'Sales', 1)}${under('Chief', 'Legal', 0)}${under('0', 'Chief', 0)}${under('Sales', 'Chief', 0)}</dgm:cxnLst></dgm:dataModel>`;
export const DIAGRAM_TEXT = '[diagram]\n- Chief\n  - Legal\n  - Sales';
