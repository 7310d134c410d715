import { t } from '../../system/language.js';
import { fold } from '../../system/text.js';
import { relationId, relationsOf, targetOf } from '../archive/relations.js';
import { childOf, childrenOf, eachElement, rootOf } from '../archive/xml.js';
import { Archive, damaged } from '../archive/zip.js';
import { MAX_CHARACTERS, tooMany } from '../limits.js';
import { extensionOfArchive, unlikeItsName } from '../office/kind.js';
import { isTrue } from '../office/package.js';
import type { ReadContext } from '../reader.js';
import { type RichText, richTextOf, unescaped } from './rich-text.js';
import { type Style, stylesOf } from './styles.js';

const MAX_STRINGS = 10_000_000;

export interface SheetEntry {
  name: string;
  part: string;
  isHidden: boolean;
}

export interface Workbook {
  archive: Archive;
  /** Those to read, in the order of their tabs. */
  sheets: SheetEntry[];
  strings: RichText[];
  styles: Style[];
  /** The authors of threaded comments, by id. */
  people: Map<string | undefined, string | undefined>;
  /** The program that wrote it leaves its formulas to be computed by the one that opens it. */
  isUncomputed: boolean;
  /** It lists its formulas in the order of their computing, so a spreadsheet program has saved it at some time. */
  wasComputed: boolean;
  signal?: AbortSignal;
}

export async function openWorkbook(bytes: Uint8Array, { sheet, signal }: ReadContext): Promise<Workbook> {
  const archive = await Archive.open(bytes);
  const part = targetOf(await relationsOf(archive), 'officeDocument') ?? 'xl/workbook.xml';
  const root = archive.has(part) && !part.endsWith('.bin') ? await rootOf(archive, part) : undefined;
  if (root?.name !== 'workbook') throw unlikeItsName('.xlsx', await extensionOfArchive(archive));
  const relations = await relationsOf(archive, part);
  const sheets = childrenOf(childOf(root, 'sheets'), 'sheet').flatMap((entry): SheetEntry | [] => {
    const { name = '', state = 'visible' } = entry.attributes;
    const target = relations.get(relationId(entry))?.target;
    // A module of macros is listed as a hidden sheet that has no part.
    if (!target && state === 'veryHidden') return [];
    if (!target) throw damaged(t`it lacks the sheet "${name}"`);
    return { name: unescaped(name), part: target, isHidden: state !== 'visible' };
  });
  if (sheets.length === 0) throw damaged(t`it lists no sheet`);
  const partOf = (kind: string): string | undefined => {
    const target = targetOf(relations, kind);
    return target && archive.has(target) ? target : undefined;
  };
  const persons = partOf('person');
  const people = persons ? childrenOf(await rootOf(archive, persons)) : [];
  const { fullCalcOnLoad, calcOnSave = '1' } = childOf(root, 'calcPr')?.attributes ?? {};
  const wasComputed = partOf('calcChain') !== undefined;
  return {
    archive,
    sheets: sheet === undefined ? sheets : [sheetNamed(sheet, sheets)],
    strings: await stringsOf(archive, partOf('sharedStrings')),
    styles: await stylesOf(
      archive,
      targetOf(relations, 'styles'),
      isTrue(childOf(root, 'workbookPr')?.attributes.date1904),
    ),
    people: new Map(people.map(({ attributes }) => [attributes.id, attributes.displayName])),
    isUncomputed: isTrue(fullCalcOnLoad) || (!isTrue(calcOnSave) && !wasComputed),
    wasComputed,
    signal,
  };
}

function sheetNamed(wanted: string, sheets: SheetEntry[]): SheetEntry {
  const found =
    sheets.find(({ name }) => name === wanted) ?? sheets.find(({ name }) => fold(name).trim() === fold(wanted).trim());
  if (found) return found;
  throw new Error(t`has no sheet "${wanted}". Name one of ${sheets.map(({ name }) => `"${name}"`).join(', ')}.`);
}

async function stringsOf(archive: Archive, part: string | undefined): Promise<RichText[]> {
  const strings: RichText[] = [];
  let length = 0;
  if (!part) return strings;
  await eachElement(
    archive,
    part,
    ({ name }) => name === 'si',
    (item) => {
      const rich = richTextOf(item);
      length += typeof rich === 'string' ? rich.length : JSON.stringify(rich).length;
      if (length > MAX_CHARACTERS) throw tooMany(MAX_CHARACTERS, t`characters`);
      if (strings.push(rich) > MAX_STRINGS) throw tooMany(MAX_STRINGS, t`different texts`);
    },
  );
  return strings;
}
