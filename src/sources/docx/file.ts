import { targetOf } from '../archive/relations.js';
import { attribute, type Element, eachElement, rootOf } from '../archive/xml.js';
import { Flow } from '../office/flow.js';
import { bounded, type Part, partOf } from '../office/package.js';
import { StandIns } from '../office/stand-ins.js';
import type { ReadContext } from '../reader.js';
import { Layout } from './layout.js';
import { Numbering } from './numbering.js';
import { Styles, settingOf, switchOf } from './styles.js';

/** The footnotes, the endnotes or the comments. */
export interface Notes {
  part: Part;
  byId: Map<string | undefined, Element>;
  /** The names of those that are already in the text. */
  shown: Map<string | undefined, string>;
  next: number;
}

/** What all the text of a Word file shares. */
export interface WordFile {
  standIns: StandIns;
  flow: Flow;
  styles: Styles;
  numbering: Numbering;
  layout: Layout;
  notes: Record<'footnote' | 'endnote' | 'comment', Notes>;
  /** The settings of each section so far. */
  sections: Element[];
  hasEvenMargins: boolean;
}

export async function openWordFile(main: Part, context: ReadContext): Promise<WordFile> {
  const { archive, relations } = main;
  const rootOfKind = async (kind: string): Promise<Element | undefined> => {
    const name = targetOf(relations, kind);
    // Without its numbering, the clauses of a file would lose their numbers unnoticed.
    return name && (kind === 'numbering' || archive.has(name)) ? rootOf(archive, name) : undefined;
  };
  const settings = await rootOfKind('settings');
  const notesOf = async (kind: string): Promise<Notes> => {
    const name = targetOf(relations, `${kind}s`);
    const byId: Notes['byId'] = new Map();
    const keep = (note: Element) => byId.set(attribute(note, 'id'), note);
    if (name && archive.has(name)) await eachElement(archive, name, (element) => element.name === kind, keep);
    const next = bounded(settingOf(settings, `${kind}Pr`, 'numStart'), 1, 1_000_000);
    return { part: name ? await partOf(archive, name) : main, byId, shown: new Map(), next };
  };
  const styles = new Styles(await rootOfKind('styles'));
  const standIns = new StandIns(archive, context);
  return {
    standIns,
    flow: new Flow(standIns),
    styles,
    numbering: new Numbering(await rootOfKind('numbering'), styles),
    layout: new Layout(),
    notes: {
      footnote: await notesOf('footnote'),
      endnote: await notesOf('endnote'),
      comment: await notesOf('comment'),
    },
    sections: [],
    hasEvenMargins: switchOf(settings, 'evenAndOddHeaders') ?? false,
  };
}
