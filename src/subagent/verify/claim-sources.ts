import { resolve } from 'node:path';
import type { Claim } from '../../board/claims.js';
import { asPlanned, type Planned, type Source } from '../../board/subtask.js';
import { promptName } from '../../sources/names.js';
import { Fault } from '../../system/errors.js';
import { redact } from '../../system/secrets.js';
import type { SourceReader } from '../units/source-reader.js';
import { type NamedDocument, type Passage, passageAmong, passageOf } from './passage.js';

/** They are all held in memory, and searched for each claim. */
const MOST_SOURCES_SEARCHED = 50;

export type Unchecked = 'no_source' | 'many_sources' | 'gone' | 'skipped';
type Finder = (tokens: number) => Passage | undefined;
export type Found =
  { find: Finder; locations: string[] } | { unchecked: Unchecked } | { location: string; fault: Fault };

/** Finds the text behind each claim of one subtask. It reads only that subtask's own sources, whatever a claim names. */
export class ClaimSources {
  private readonly byLocation: Map<string, Source>;
  /** Claims come source by source, so only the last that were needed are kept. */
  private open = new Map<Source, Promise<NamedDocument | Fault>>();

  constructor(
    private readonly plan: Planned,
    private readonly given: { reader: SourceReader; isSkipped(location: string): boolean },
  ) {
    this.byLocation = new Map(plan.sources.map((source) => [redact(source.location), source]));
  }

  async of(claim: Claim): Promise<Found> {
    const { sources, cwd } = this.plan;
    const named = claim.header?.source;
    const own = named ? (this.byLocation.get(named) ?? this.byLocation.get(resolve(cwd, named))) : undefined;
    if (sources.length === 0) return { unchecked: 'no_source' };
    if (!own && sources.length > MOST_SOURCES_SEARCHED) return { unchecked: 'many_sources' };
    const wanted = own ? [own] : sources;
    if (wanted.some(({ location }) => this.given.isSkipped(location))) return { unchecked: 'skipped' };
    const reading = new Map(wanted.map((source) => [source, this.open.get(source) ?? this.read(source)]));
    this.open = reading;
    const read = await Promise.all(reading.values());
    const documents: NamedDocument[] = [];
    for (const [index, document] of read.entries()) {
      if (document instanceof Fault) return { location: (wanted[index] as Source).location, fault: document };
      documents.push(document);
    }
    const [first] = documents as [NamedDocument];
    return {
      locations: wanted.map(({ location }) => location),
      find: (tokens) => (wanted.length > 1 ? passageAmong(claim, documents, tokens) : passageOf(claim, first, tokens)),
    };
  }

  private async read(source: Source): Promise<NamedDocument | Fault> {
    const document = await this.given.reader.read(source, this.plan);
    const { location, cwd } = asPlanned(source, this.plan.cwd);
    return document instanceof Fault ? document : { ...document, name: promptName(location, cwd) };
  }
}
