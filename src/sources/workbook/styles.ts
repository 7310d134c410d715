import { getFormatFromId } from 'numfmt';
import { type Element, eachElement } from '../archive/xml.js';
import type { Archive } from '../archive/zip.js';
import { general, type NumberFormat, numberFormat } from './number-format.js';
import { type Font, fontOf } from './rich-text.js';

export interface Style {
  font?: Font;
  format: NumberFormat;
}

const PARENTS: Record<string, string> = { numFmt: 'numFmts', font: 'fonts', xf: 'cellXfs' };

/** By the index that cells give. */
export async function stylesOf(archive: Archive, part: string | undefined, is1904: boolean): Promise<Style[]> {
  if (!part) return [];
  const codes = new Map<number, string>();
  const fonts: Font[] = [];
  const used: [font: number, format: number][] = [];
  const visit = (element: Element): void => {
    const { numFmtId = '0', fontId = '0', formatCode = '' } = element.attributes;
    if (element.name === 'numFmt') codes.set(Number(numFmtId), formatCode);
    else if (element.name === 'font') fonts.push(fontOf(element));
    else used.push([Number(fontId), Number(numFmtId)]);
  };
  await eachElement(
    archive,
    part,
    ({ name }, parents) => parents.length > 0 && PARENTS[name] === parents.at(-1),
    visit,
  );
  const formats = new Map<number, NumberFormat>();
  return used.map(([font, id]) => {
    if (!formats.has(id)) formats.set(id, numberFormat(codes.get(id) ?? builtIn(id), is1904));
    return { font: fonts[font], format: formats.get(id) ?? general };
  });
}

/** The file leaves these to the reader's locale, so their currency is not known, and East Asian ones are dates or times. */
function builtIn(id: number): string {
  if ([5, 6, 41, 42].includes(id)) return '0';
  if ([7, 8, 43, 44].includes(id)) return '0.00';
  if (id === 32 || id === 33) return id === 32 ? 'h:mm' : 'h:mm:ss';
  if ((id >= 27 && id <= 36) || (id >= 50 && id <= 58)) return 'yyyy-mm-dd';
  return (id >= 0 && id < 50 && Number.isInteger(id) && getFormatFromId(id)) || 'General';
}
