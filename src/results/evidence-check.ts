import type { Document, Span } from '../sources/document.js';
import { keyOfPlace, type Place, placeOf } from '../sources/place.js';
import { type Evidence, evidenceKey } from './evidence.js';
import { parseResult, resultText } from './items.js';
import { Quotable } from './quotable.js';
import { quotationsIn } from './quotations.js';

// Past either limit, the rest of a unit goes unchecked, and is shown so.
const MAX_CHECKS = 5000;
const MAX_SEARCHED = 2_000_000_000;
/** A name found in more places than this does not identify where its note came from. */
const MAX_PLACES_OF_NAME = 3;

/** Checks results against a source while it is loaded, since it may have changed or gone by report time. */
export class EvidenceCheck {
  private quotable: Quotable | undefined;

  constructor(private readonly document: Document) {}

  /** `part` is the stretch of the text that the result was made from. `alsoRead` is what an agent got from its tools. */
  evidenceFor(result: string, part: { from: number; to: number }, alsoRead: string[] = []): Evidence {
    const { places } = this.document;
    const first = places.findLastIndex(({ to }) => to <= part.from) + 1;
    const last = places.findLastIndex(({ from }) => from < part.to);
    const quotations = quotationsIn(resultText(result)).map(({ text }) => text);
    const names = places.length === 0 ? [] : parseResult(result).items.map(({ name }) => name);
    if (quotations.length + names.length === 0) return {};

    const source = this.searchable();
    source.searched = 0;
    let others: Quotable | undefined;
    let cursor = source.startOf(first);
    const elsewhere: [string, Place[]][] = [];
    // Pages keep the short form that they have in stored data.
    const pagesOf = (text: string, spans: Span[]): number[] | undefined => {
      if (spans.every(({ page, attachment }) => page && !attachment)) return spans.flatMap(({ page }) => page ?? []);
      if (spans.some(keyOfPlace)) elsewhere.push([evidenceKey(text), spans.map(placeOf)]);
      return undefined;
    };
    const quotes = this.checkEach(quotations, (quotation) => {
      // Results mostly follow their source's order, which keeps a long list of them quick.
      const at = source.find(quotation, cursor) ?? source.find(quotation);
      if (at === undefined) {
        others ??= new Quotable(alsoRead);
        return others.find(quotation) !== undefined;
      }
      cursor = at;
      const index = source.sectionAt(at);
      return pagesOf(quotation, places.slice(index, index + 1))?.[0] ?? true;
    });
    const pages = this.checkEach(names, (name) => {
      const found: Span[] = [];
      for (let index = first; index <= last; index++) {
        const at = source.find(name, source.startOf(index), source.startOf(last + 1));
        index = at === undefined ? last + 1 : source.sectionAt(at);
        const span = index <= last && places[index];
        if (span && found.push(span) > MAX_PLACES_OF_NAME) return undefined;
      }
      return found.length > 0 ? pagesOf(name, found) : undefined;
    });
    return { quotes, pages, places: elsewhere.length > 0 ? elsewhere : undefined };
  }

  private checkEach<T>(texts: string[], check: (text: string) => T | undefined): [string, T][] | undefined {
    const results: [string, T][] = [];
    for (const text of new Set(texts)) {
      if (results.length >= MAX_CHECKS || this.searchable().searched > MAX_SEARCHED) break;
      const result = check(text);
      if (result !== undefined) results.push([evidenceKey(text), result]);
    }
    return results.length > 0 ? results : undefined;
  }

  private searchable(): Quotable {
    const { text, places } = this.document;
    this.quotable ??= new Quotable(places.length > 0 ? places.map(({ from, to }) => text.slice(from, to)) : [text]);
    return this.quotable;
  }
}
