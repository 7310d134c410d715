import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Unit } from '../board/data-file.js';
import type { Subtask } from '../board/subtask.js';
import { type Evidence, evidenceKey } from '../results/evidence.js';
import type { Item } from '../results/items.js';
import { type Quotation, quotationsIn } from '../results/quotations.js';
import { keyOfPlace, type Place } from '../sources/place.js';
import { isUrl } from '../sources/source.js';
import { redact } from '../system/secrets.js';

export interface Reference extends Place {
  number: number;
  /** A URL or an absolute path. */
  source: string;
}

export interface CheckedQuotation extends Quotation {
  outcome: 'found' | 'missing' | 'unchecked';
  place?: Place;
}

/** Numbers the places that a report points to, as they are first asked for. So every number has its entry. */
export class References {
  readonly list: Reference[] = [];
  private readonly numbers = new Map<string, number>();
  private readonly planned = new WeakMap<Subtask, Set<string>>();

  /** Nothing for a unit that came from no page or file, such as one made from other subtasks' data. */
  originOf(subtask: Subtask, { header }: Unit): Origin | undefined {
    const source = header?.source && this.locate(subtask, header.source);
    return source ? new Origin(header, (place) => this.numberOf(source, place)) : undefined;
  }

  private numberOf(source: string, place: Place = {}): number {
    const key = `${keyOfPlace(place)} ${source}`;
    const number = this.numbers.get(key) ?? this.list.push({ number: this.list.length + 1, source, ...place });
    this.numbers.set(key, number);
    return number;
  }

  /** A program may give any words as a unit's source. */
  private locate(subtask: Subtask, source: string): string | undefined {
    if (isUrl(source)) return URL.canParse(source) ? source.replace(/^(\w+:\/\/)[^/?#]*@/, '$1') : undefined;
    const planned = this.planned.get(subtask) ?? new Set(subtask.plan?.sources.map(({ location }) => redact(location)));
    this.planned.set(subtask, planned);
    const path = resolve(subtask.plan?.cwd ?? subtask.workspace.root, source);
    return planned.has(path) || isFile(path) ? path : undefined;
  }
}

/** The source of one unit, and what was found in it when the unit was written. */
export class Origin {
  private readonly quotes: Map<string, boolean | number>;
  private readonly places: Map<string, Place[]>;

  constructor(
    evidence: Evidence,
    readonly numberOf: (place?: Place) => number,
  ) {
    this.quotes = new Map(evidence.quotes);
    const pages = evidence.pages?.map(([key, numbers]): [string, Place[]] => [key, numbers.map((page) => ({ page }))]);
    this.places = new Map([...(pages ?? []), ...(evidence.places ?? [])]);
  }

  quotationsIn(text: string): CheckedQuotation[] {
    return quotationsIn(text).map(({ text: words, end }) => {
      const key = evidenceKey(words);
      const found = this.quotes.get(key);
      const outcome = found === undefined ? 'unchecked' : found ? 'found' : 'missing';
      return {
        text: words,
        end,
        outcome,
        place: typeof found === 'number' ? { page: found } : this.places.get(key)?.[0],
      };
    });
  }

  /** The places of a passage's quotations, else those of an item's name, else the source as a whole. */
  numbersFor(quotations: CheckedQuotation[], item?: Item): number[] {
    const quoted = quotations.flatMap(({ place }) => place ?? []);
    const named = quoted.length === 0 && item && this.places.size > 0 && this.places.get(evidenceKey(item.name));
    return this.numbersOf(named || quoted);
  }

  /** With no place, the source as a whole. */
  numbersOf(places: Place[]): number[] {
    return places.length > 0 ? [...new Set(places.map((place) => this.numberOf(place)))] : [this.numberOf()];
  }
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
