import { attribute, childOf, childrenOf, type Element } from '../archive/xml.js';
import { numeral } from '../office/numerals.js';
import { bounded, contentOf } from '../office/package.js';
import { bulletOf } from '../office/symbols.js';
import { type ParagraphFormat, type Styles, settingOf, switchOf } from './styles.js';

const LEVELS = 9;
const MAX_START = 1_000_000_000;
const LONGEST_PATTERN = 200;

interface Level {
  start: number;
  format: string;
  /** Such as `%1.%2`. */
  pattern: string;
  font?: string;
  style?: string;
  /** It starts again after an item of any depth below this. */
  restart: number;
  /** Writes the levels above it in digits too. */
  isLegal?: boolean;
}

interface List {
  levels: Level[];
  /** Shared by all lists of one definition, which is how Word continues a list. */
  counts: (number | undefined)[];
  /** The depths that start again at this list's first item. */
  restarts: Set<number>;
}

/** Word stores no numbers, so they are counted here in the order of the text. */
export class Numbering {
  private readonly lists = new Map<string | undefined, List>();

  constructor(root: Element | undefined, styles: Styles) {
    const byId = (name: string, key: string) =>
      new Map(childrenOf(root, name).map((one) => [attribute(one, key), one]));
    const [definitions, instances] = [byId('abstractNum', 'abstractNumId'), byId('num', 'numId')];
    const shared = new Map<Element | undefined, Pick<List, 'levels' | 'counts'>>();
    const links = new Map([...definitions.values()].map((one) => [one, settingOf(one, 'numStyleLink')]));
    const definitionOf = (id: string | undefined) => definitions.get(settingOf(instances.get(id), 'abstractNumId'));
    for (const [id, instance] of instances) {
      const own = definitionOf(id);
      const link = own && links.get(own);
      const definition = (link && definitionOf(styles.listOf(link))) || own;
      const base = shared.get(definition) ?? { levels: levelsOf(definition), counts: [] };
      shared.set(definition, base);
      const list: List = { levels: [...base.levels], counts: base.counts, restarts: new Set() };
      for (const override of childrenOf(instance, 'lvlOverride')) {
        const depth = depthOf(attribute(override, 'ilvl'));
        const [written, start] = [childOf(override, 'lvl'), settingOf(override, 'startOverride')];
        const level = written ? levelOf(written, depth) : (list.levels[depth] as Level);
        list.levels[depth] = start === undefined ? level : { ...level, start: bounded(start, 0, MAX_START) };
        if (start !== undefined) list.restarts.add(depth);
      }
      if (id !== '0') this.lists.set(id, list);
    }
  }

  /** The next item's label. One that `isCounted` takes its number from the items after it. */
  next(format: ParagraphFormat, isCounted: boolean): { label: string; depth: number } | undefined {
    const list = format.list === undefined ? undefined : this.lists.get(format.list);
    if (!list) return undefined;
    const { levels, restarts } = list;
    const linked = levels.findIndex(({ style }) => style !== undefined && style === format.listStyle);
    const depth = format.depth === undefined ? Math.max(0, linked) : depthOf(format.depth);
    const { format: kind, pattern, font, isLegal, start } = levels[depth] as Level;
    const counts = isCounted ? list.counts : [...list.counts];
    if (restarts.has(depth)) counts[depth] = undefined;
    if (isCounted) restarts.delete(depth);
    counts[depth] = (counts[depth] ?? start - 1) + 1;
    for (const [at, level] of levels.entries()) {
      // A list that opens with 1.1 has used up its 1.
      if (at < depth) counts[at] ??= level.start;
      if (at > depth && depth < level.restart) counts[at] = undefined;
    }
    if (kind === 'bullet') return { label: bulletOf(pattern, font), depth };
    const label = pattern.replace(/%([1-9])/g, (_, digit) => {
      const level = levels[digit - 1] as Level;
      const own = level.format === 'bullet' ? 'none' : level.format;
      return numeral(counts[digit - 1] ?? level.start, isLegal && own !== 'decimalZero' ? 'decimal' : own);
    });
    return { label: label.trim(), depth };
  }
}

const depthOf = (written: string | undefined): number => bounded(written, 0, LEVELS - 1);

function levelsOf(definition: Element | undefined): Level[] {
  const written = new Map(childrenOf(definition, 'lvl').map((level) => [depthOf(attribute(level, 'ilvl')), level]));
  return Array.from({ length: LEVELS }, (_, depth) => levelOf(written.get(depth), depth));
}

function levelOf(level: Element | undefined, depth: number): Level {
  const format = contentOf(level).find(({ name }) => name === 'numFmt');
  return {
    start: bounded(settingOf(level, 'start'), 0, MAX_START),
    format: attribute(format, 'val') ?? (level ? 'decimal' : 'bullet'),
    pattern: settingOf(level, 'lvlText')?.slice(0, LONGEST_PATTERN) ?? '',
    font: attribute(childOf(level, 'rPr', 'rFonts'), 'ascii'),
    style: settingOf(level, 'pStyle'),
    restart: bounded(settingOf(level, 'lvlRestart') ?? String(depth), 0, depth),
    isLegal: switchOf(level, 'isLgl'),
  };
}
