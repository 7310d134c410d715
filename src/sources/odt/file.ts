import { attribute, childOf, childrenOf, type Element } from '../archive/xml.js';
import type { Archive } from '../archive/zip.js';
import { type Characters, Flow } from '../office/flow.js';
import { StandIns } from '../office/stand-ins.js';
import type { ReadContext } from '../reader.js';
import { Counter } from './lists.js';

/** What all the text of an OpenDocument file shares. */
export class OpenFile {
  readonly standIns: StandIns;
  readonly flow: Flow;
  /** The media type of each part and folder. */
  readonly types: Map<string | undefined, string | undefined>;
  /** Each tracked change, by its id. */
  readonly changes = new Map<string | undefined, Element>();
  readonly controls = new Map<string | undefined, string>();
  /** The page styles that the text uses. */
  readonly masters = new Set<string>();
  readonly outline = new Counter();
  readonly listsById = new Map<string | undefined, Counter>();
  /** The last list of each style. */
  readonly listsByStyle = new Map<string | undefined, Counter>();
  readonly characters: Characters = { shown: 0, all: 0 };

  constructor(
    readonly archive: Archive,
    manifest: Element | undefined,
    context: ReadContext,
  ) {
    this.types = new Map(
      childrenOf(manifest).map((entry) => [attribute(entry, 'full-path'), attribute(entry, 'media-type')]),
    );
    this.standIns = new StandIns(archive, context);
    this.flow = new Flow(this.standIns);
  }

  addChanges(holder: Element): void {
    for (const region of childrenOf(holder, 'changed-region')) {
      const change = childOf(region, 'deletion') ?? childOf(region, 'insertion');
      if (change) this.changes.set(attribute(region, 'id'), change);
    }
  }
}
