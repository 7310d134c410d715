import { t } from '../../system/language.js';
import { targetOf } from '../archive/relations.js';
import { attribute, childOf, childrenOf, descendantsOf, type Element, rootOf, textOf } from '../archive/xml.js';
import type { Archive } from '../archive/zip.js';
import { table } from '../markup.js';
import { type NumberFormat, numberFormat } from '../workbook/number-format.js';
import { drawingText } from './drawing-text.js';
import { contentOf, isTrue, partOf } from './package.js';

const MAX_CELLS = 1_000_000;

/** Values by their index, which may have holes. */
type Points = Map<number, string>;

type Shown = (value: string, formatCode: string) => string;

interface Series {
  categories: Points;
  corner: string;
  columns: { name: string; points: Points }[];
}

export const chartMark = (title: string): string => (title ? `[chart: ${title}]` : '[chart]');

/** A chart's cached data as tables. It is empty if the chart keeps no data. */
export async function chartText(archive: Archive, part: string): Promise<string> {
  const root = await rootOf(archive, part);
  const chart = childOf(root, 'chart');
  const flag = childOf(root, 'date1904');
  const shown = shownBy(flag !== undefined && isTrue(attribute(flag, 'val') ?? '1'));
  const series = childOf(root, 'chartData') ? newSeries(root, shown) : classicSeries(chart, shown);
  if (series.length === 0) return chart ? chartMark(titleOf(chart)) : '';
  if (!series.some(({ columns }) => columns.some(({ points }) => points.size > 0))) return '';
  const axes = childrenOf(childOf(chart, 'plotArea')).flatMap((axis) => titleOf(axis) || []);
  const shapes = targetOf((await partOf(archive, part)).relations, 'chartUserShapes');
  const labels = shapes ? descendantsOf(await rootOf(archive, shapes), 'txBody').map(drawingText) : [];
  return [chartMark(titleOf(chart)), axes.length > 0 ? `Axes: ${axes.join('; ')}` : '', tablesOf(series), ...labels]
    .filter(Boolean)
    .join('\n');
}

export function titleOf(holder: Element | undefined): string {
  const text = childOf(holder, 'title', 'tx');
  return (drawingText(childOf(text, 'rich')) || descendantsOf(text, 'v').map(textOf).join(' ')).replace(/\s+/g, ' ');
}

function nameOf(series: Element, index: number): string {
  return descendantsOf(childOf(series, 'tx'), 'v').map(textOf).join(' ') || `Series ${index + 1}`;
}

function classicSeries(chart: Element | undefined, shown: Shown): Series[] {
  const plots = contentOf(childOf(chart, 'plotArea'));
  return plots
    .flatMap((plot) => childrenOf(plot, 'ser'))
    .map((series, index) => {
      const pointsIn = (name: string): Points => {
        const [source] = contentOf(childOf(series, name));
        const cache = childrenOf(source).find((child) => child.name.endsWith('Cache')) ?? source;
        const levels = childrenOf(cache, 'lvl');
        return levels.length > 0 ? nested(levels, shown) : pointsOf(cache, shown);
      };
      const [name, isScatter] = [nameOf(series, index), childOf(series, 'yVal') !== undefined];
      const sizes = pointsIn('bubbleSize');
      return {
        categories: pointsIn(isScatter ? 'xVal' : 'cat'),
        corner: isScatter ? 'x' : '',
        columns: [
          { name, points: pointsIn(isScatter ? 'yVal' : 'val') },
          ...(sizes.size > 0 ? [{ name: `${name} (size)`, points: sizes }] : []),
        ],
      };
    });
}

/** Waterfalls, treemaps and the other kinds that came with Office 2016. */
function newSeries(root: Element, shown: Shown): Series[] {
  const names = new Map(
    descendantsOf(childOf(root, 'chart'), 'series').map((series, index) => [
      attribute(childOf(series, 'dataId'), 'val'),
      nameOf(series, index),
    ]),
  );
  return childrenOf(childOf(root, 'chartData'), 'data').map((data) => ({
    categories: nested(childrenOf(childOf(data, 'strDim'), 'lvl'), shown),
    corner: '',
    columns: childrenOf(data, 'numDim').map((values) => ({
      name: names.get(attribute(data, 'id')) ?? '',
      points: pointsOf(childOf(values, 'lvl'), shown),
    })),
  }));
}

function pointsOf(cache: Element | undefined, shown: Shown): Points {
  const format = textOf(childOf(cache, 'formatCode')) || attribute(cache, 'formatCode');
  const isNumeric = format !== undefined || cache?.name.startsWith('num');
  return new Map(
    childrenOf(cache, 'pt').map((point) => {
      const value = textOf(point).trim();
      const own = attribute(point, 'formatCode') ?? format ?? '';
      return [Number(attribute(point, 'idx')) || 0, isNumeric ? shown(value, own) : value];
    }),
  );
}

/** Categories in levels, from the innermost. An outer label is written only at the first point that it covers. */
function nested(levels: Element[], shown: Shown): Points {
  const all = levels.slice(0, 10).map((level) => pointsOf(level, shown));
  const outer: string[] = [];
  return new Map(
    indexesOf(all).map((index) => {
      for (const [depth, points] of all.entries())
        outer[depth] = points.get(index) ?? (depth > 0 ? (outer[depth] ?? '').slice(0, 200) : '');
      return [index, outer.filter(Boolean).reverse().join(' / ')];
    }),
  );
}

/** Numbers are written as in a sheet's cells. */
function shownBy(is1904: boolean): Shown {
  const formats = new Map<string, NumberFormat>();
  return (value, code) => {
    if (value === '' || !Number.isFinite(Number(value))) return value;
    const format = formats.get(code) ?? numberFormat(code || 'General', is1904);
    formats.set(code, format);
    return format(Number(value), value);
  };
}

function indexesOf(all: Points[]): number[] {
  return [...new Set(all.flatMap((points) => [...points.keys()]))].sort((one, other) => one - other);
}

/** Series share a table only if they have the same categories. */
function tablesOf(all: Series[]): string {
  const groups = new Map<string, Series>();
  let key = '';
  for (const series of all) {
    // A series with no categories of its own is drawn over those before it.
    if (series.categories.size > 0 || series.corner) key = JSON.stringify([...series.categories]);
    const group = groups.get(key);
    if (group) group.columns.push(...series.columns.slice(0, 10));
    else groups.set(key, series);
  }
  return Array.from(groups.values(), ({ categories, corner, columns }) => {
    const indexes = indexesOf([categories, ...columns.map(({ points }) => points)]);
    if (indexes.length * columns.length > MAX_CELLS) throw new Error(t`has too large a chart.`);
    const rows = indexes.map((index) => [
      categories.size > 0 ? (categories.get(index) ?? '') : String(index + 1),
      ...columns.map(({ points }) => points.get(index) ?? ''),
    ]);
    return table([[corner, ...columns.map(({ name }) => name)], ...rows].map((row) => row.map((text) => ({ text }))));
  }).join('\n\n');
}
