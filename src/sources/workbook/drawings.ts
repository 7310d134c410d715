import { type Relation, relationId, relationsOf } from '../archive/relations.js';
import { childOf, childrenOf, descendantsOf, type Element, rootOf, textOf } from '../archive/xml.js';
import type { Archive } from '../archive/zip.js';
import { pictureMark } from '../markup.js';
import { chartMark, titleOf } from '../office/chart.js';
import { drawingRuns } from '../office/drawing-text.js';
import { describedBy } from '../office/graphics.js';

/** In EMU. A sheet has no pages, so a picture is held against A4. */
const QUARTER_PAGE = (7_560_000 * 10_692_000) / 4;
const [COLUMN_WIDTH, ROW_HEIGHT] = [609_600, 190_500];

/** What floats over a sheet's cells. */
type Drawn =
  { kind: 'text' | 'mark'; text: string } | { kind: 'picture'; part: string; description: string; isLarge: boolean };

/** From the top of the sheet down. */
export async function drawingsOf(archive: Archive, ofSheet: Map<string, Relation>): Promise<Drawn[]> {
  const drawn: Drawn[] = [];
  const parts = [...ofSheet.values()].filter(({ kind, target }) => kind === 'drawing' && archive.has(target));
  for (const part of new Set(parts.map(({ target }) => target))) {
    const relations = await relationsOf(archive, part);
    const anchors = chosen(await rootOf(archive, part)).sort((a, b) => edge(a, 'from', 'row') - edge(b, 'from', 'row'));
    for (const anchor of anchors)
      for (const shape of shapesIn(anchor)) drawn.push(...(await drawnBy(shape, anchor, relations, archive)));
  }
  return drawn;
}

/** The children, with one of each set of alternatives. */
function chosen(element: Element | undefined): Element[] {
  return childrenOf(element).flatMap((child) =>
    child.name === 'AlternateContent' ? chosen(childrenOf(child)[0]) : child,
  );
}

function shapesIn(holder: Element): Element[] {
  return chosen(holder).flatMap((child) => (child.name === 'grpSp' ? shapesIn(child) : child));
}

async function drawnBy(
  shape: Element,
  anchor: Element,
  relations: Map<string, Relation>,
  archive: Archive,
): Promise<Drawn[]> {
  const related = (name: string, attribute: string): Relation | undefined => {
    const [element] = descendantsOf(shape, name);
    return element && relations.get(relationId(element, attribute));
  };
  if (shape.name === 'pic') {
    const { description = '' } = describedBy(descendantsOf(shape, 'cNvPr')[0]);
    const image = related('blip', 'embed');
    if (!image || image.isExternal) return [{ kind: 'mark', text: pictureMark(description) }];
    return [{ kind: 'picture', part: image.target, description, isLarge: areaOf(shape, anchor) >= QUARTER_PAGE }];
  }
  const [chart, diagram] = [related('chart', 'id'), related('relIds', 'dm')];
  if (chart) {
    // Its figures are in the cells.
    const root = archive.has(chart.target) ? await rootOf(archive, chart.target) : undefined;
    return [{ kind: 'mark', text: chartMark(titleOf(childOf(root, 'chart'))) }];
  }
  const text = linesOf(diagram ? await rootOf(archive, diagram.target) : shape);
  return text ? [{ kind: 'text', text: `[${diagram ? 'diagram' : 'text box'}: ${text}]` }] : [];
}

function linesOf(holder: Element | undefined): string {
  return descendantsOf(holder, 'p')
    .flatMap((paragraph) => drawingRuns(paragraph).text.split('\n'))
    .flatMap((line) => line.trim() || [])
    .join(' / ');
}

function areaOf(picture: Element, anchor: Element): number {
  const { cx, cy } = (childOf(picture, 'spPr', 'xfrm', 'ext') ?? childOf(anchor, 'ext'))?.attributes ?? {};
  const across = (name: string): number => edge(anchor, 'to', name) - edge(anchor, 'from', name);
  return Number(cx) * Number(cy) || across('col') * COLUMN_WIDTH * across('row') * ROW_HEIGHT;
}

function edge(anchor: Element, corner: 'from' | 'to', name: string): number {
  return Number(textOf(childOf(anchor, corner, name))) || 0;
}
