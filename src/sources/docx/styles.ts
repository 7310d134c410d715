import { attribute, childOf, childrenOf, type Element } from '../archive/xml.js';
import { bounded, isTrue } from '../office/package.js';
import type { Look } from '../office/runs.js';

const MAX_ANCESTORS = 30;
const BODY_LEVEL = 9;

/** The `val` of a descendant, which is how Word writes most settings. */
export const settingOf = (element: Element | undefined, ...path: string[]): string | undefined =>
  attribute(childOf(element, ...path), 'val');

/** A switch is on if it is there with no value. */
export function switchOf(holder: Element | undefined, name: string): boolean | undefined {
  const element = childOf(holder, name);
  return element && isTrue(attribute(element, 'val') ?? 'true');
}

export interface RunFormat {
  strike?: boolean;
  dstrike?: boolean;
  vanish?: boolean;
  vertAlign?: string;
  /** Half-points above the line. */
  position?: string;
  font?: string;
}

export interface ParagraphFormat {
  outline?: string;
  list?: string;
  depth?: string;
  /** The style that puts it in its list. */
  listStyle?: string;
  startsPage?: boolean;
}

interface Style {
  run: RunFormat;
  paragraph: ParagraphFormat;
}

export class Styles {
  private readonly written = new Map<string | undefined, Element>();
  private readonly resolved = new Map<string | undefined, Style>();
  private readonly defaults: RunFormat;
  private readonly normal?: string;

  constructor(root: Element | undefined) {
    this.defaults = runFormatOf(childOf(root, 'docDefaults', 'rPrDefault', 'rPr'));
    for (const style of childrenOf(root, 'style')) {
      const id = attribute(style, 'styleId') ?? '';
      this.written.set(id, style);
      if (attribute(style, 'type') === 'paragraph' && isTrue(attribute(style, 'default'))) this.normal = id;
    }
  }

  paragraph(properties: Element | undefined): ParagraphFormat & { level?: number; run: RunFormat } {
    const { paragraph, run } = this.style(settingOf(properties, 'pStyle') ?? this.normal);
    const format = { ...paragraph, ...paragraphFormatOf(properties) };
    const outline = bounded(format.outline ?? String(BODY_LEVEL), 0, BODY_LEVEL);
    return { ...format, run, level: outline < BODY_LEVEL ? outline + 1 : undefined };
  }

  run(properties: Element | undefined, ofParagraph: RunFormat): RunFormat {
    const { run } = this.style(settingOf(properties, 'rStyle'));
    const format = { ...this.defaults, ...ofParagraph, ...run };
    // Word switches these off where both styles switch them on.
    for (const name of ['strike', 'vanish'] as const) if (ofParagraph[name]) format[name] = !run[name];
    return { ...format, ...runFormatOf(properties) };
  }

  /** The list that a numbering style stands for. */
  listOf(id: string): string | undefined {
    return this.style(id).paragraph.list;
  }

  private style(id: string | undefined, depth = 0): Style {
    const known = this.resolved.get(id);
    if (known) return known;
    if (id === undefined || depth > MAX_ANCESTORS) return { run: {}, paragraph: {} };
    const element = this.written.get(id);
    const parent = this.style(settingOf(element, 'basedOn'), depth + 1);
    const own = paragraphFormatOf(childOf(element, 'pPr'));
    const [, heading, title] = /^(?:heading ?([1-9])|(title))$/i.exec(settingOf(element, 'name') ?? id) ?? [];
    const style = {
      run: { ...parent.run, ...runFormatOf(childOf(element, 'rPr')) },
      paragraph: {
        ...parent.paragraph,
        ...((heading || title) && { outline: String(Number(heading ?? 1) - 1) }),
        // A subtitle is often based on the title.
        ...(/^subtitle$/i.test(settingOf(element, 'name') ?? '') && { outline: undefined }),
        ...own,
        ...(own.list && { listStyle: id }),
      },
    };
    this.resolved.set(id, style);
    return style;
  }
}

/** `outer` is from what the run stands in, such as a deletion or a link. */
export function lookOf({ strike, dstrike, vanish, vertAlign }: RunFormat, outer: Look): Look {
  return {
    ...outer,
    isStruck: outer.isStruck || strike || dstrike,
    isHidden: outer.isHidden || vanish,
    position: vertAlign === 'superscript' ? 'raised' : vertAlign === 'subscript' ? 'lowered' : undefined,
  };
}

function runFormatOf(properties: Element | undefined): RunFormat {
  if (!properties) return {};
  const fonts = childOf(properties, 'rFonts');
  return defined({
    strike: switchOf(properties, 'strike'),
    dstrike: switchOf(properties, 'dstrike'),
    vanish: switchOf(properties, 'vanish'),
    vertAlign: settingOf(properties, 'vertAlign'),
    position: settingOf(properties, 'position'),
    font: attribute(fonts, 'asciiTheme') ?? attribute(fonts, 'ascii'),
  });
}

function paragraphFormatOf(properties: Element | undefined): ParagraphFormat {
  return defined({
    outline: settingOf(properties, 'outlineLvl'),
    list: settingOf(properties, 'numPr', 'numId'),
    depth: settingOf(properties, 'numPr', 'ilvl'),
    startsPage: switchOf(properties, 'pageBreakBefore'),
  });
}

/** So that what is not set does not overwrite what is inherited. */
function defined<T extends object>(format: T): T {
  for (const key in format) if (format[key] === undefined) delete format[key];
  return format;
}

/** The look inside an element of this name, which may be a tracked change. A move is a deletion and an insertion. */
export function changed(name: string, look: Look): Look {
  if (name === 'ins' || name === 'moveTo' || name === 'cellIns') return { ...look, isInserted: true };
  return name === 'del' || name === 'moveFrom' || name === 'cellDel' ? { ...look, isStruck: true } : look;
}
