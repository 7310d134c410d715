import { t } from '../../system/language.js';
import { attribute, childrenOf, eachElement, rootOf } from '../archive/xml.js';
import { damaged } from '../archive/zip.js';
import { openWordFile, type WordFile } from '../docx/file.js';
import { Story } from '../docx/story.js';
import { switchOf } from '../docx/styles.js';
import type { Table } from '../docx/table.js';
import { linkedPart } from '../office/graphics.js';
import { contentOf, openOffice, type Part, partOf } from '../office/package.js';
import type { Reader } from '../reader.js';

export const docxDocument: Reader = async (bytes, context) => {
  const main = await openOffice(bytes, '.docx');
  const file = await openWordFile(main, context);
  await readBody(file, main);
  await readMargins(file, main);
  return file.flow.finish(await file.layout.hasPages(main.archive, file.flow.pages));
};

/** Block by block, and a table row by row. */
async function readBody(file: WordFile, main: Part): Promise<void> {
  const story = new Story(file, main, 'body');
  let table: Table | undefined;
  let hasBody = false;
  await eachElement(
    main.archive,
    main.name,
    ({ name }, parents) => {
      hasBody ||= name === 'body';
      if (parents[1] !== 'body') return false;
      if (parents.length > 2) return true;
      file.flow.add(table?.finish() ?? []);
      table = name === 'tbl' ? story.table() : undefined;
      return !table;
    },
    (element) => {
      const elements = contentOf({ ...element, children: [element] });
      if (table) table.add(elements);
      else file.flow.add(story.blocks(elements));
    },
  );
  if (!hasBody) throw damaged(t`${main.name} has no body`);
  file.flow.add(table?.finish() ?? []);
  if (story.fields.isInCode)
    file.standIns.writer.addGap(t`has a field with no end, so later fields may be missing. Save it again in Word.`);
}

/** A file keeps headers that are switched off, and those are left out. */
async function readMargins(file: WordFile, main: Part): Promise<void> {
  const used = new Map<string, 'header' | 'footer'>();
  // A section that names no header has that of the one before.
  const current = new Map<string, string | undefined>();
  for (const section of file.sections) {
    for (const kind of ['header', 'footer'] as const) {
      for (const reference of childrenOf(section, `${kind}Reference`))
        current.set(`${kind} ${attribute(reference, 'type') ?? 'default'}`, linkedPart(main, reference));
      for (const type of [switchOf(section, 'titlePg') && 'first', 'default', file.hasEvenMargins && 'even']) {
        const name = current.get(`${kind} ${type}`);
        if (name) used.set(name, kind);
      }
    }
  }
  for (const [name, kind] of used) {
    if (!main.archive.has(name)) {
      file.standIns.writer.addGap(
        kind === 'header'
          ? t`has a header whose text is missing. Give an intact copy.`
          : t`has a footer whose text is missing. Give an intact copy.`,
      );
      continue;
    }
    const story = new Story(file, await partOf(main.archive, name), 'margin');
    file.flow.addMargin(kind, story.blocks(contentOf(await rootOf(main.archive, name))));
  }
}
