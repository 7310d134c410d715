import { splitItems } from '../../results/items.js';
import { Quotable } from '../../results/quotable.js';
import { type Evidence, evidenceKey, quotationsIn } from '../../results/quotations.js';

// Past either limit, the rest of a unit goes unchecked, and is shown so.
const MAX_CHECKS = 5000;
const MAX_SEARCHED = 2_000_000_000;
/** A name that is on more pages says nothing of where its note came from. */
const MAX_PAGES_OF_NAME = 3;

/** Compares results with a source while its text is at hand. By the time of the report it may have changed or gone. */
export class EvidenceCheck {
  /** Of each page in the text. Only a PDF has any. */
  private readonly pageOffsets: number[] = [];
  private quotable: Quotable | undefined;

  constructor(private readonly text: string) {
    if (!text.startsWith('[page 1]\n')) return;
    for (const { 1: page, index } of text.matchAll(/^\[page (\d+)\]$/gm))
      if (Number(page) === this.pageOffsets.length + 1) this.pageOffsets.push(index);
  }

  /** `part` is the stretch of the text that the result was made from. */
  evidenceFor(result: string, part: { from: number; to: number }): Evidence {
    const pageAt = (offset: number): number => this.pageOffsets.findLastIndex((start) => start <= offset);
    const [first, last] = [Math.max(0, pageAt(part.from)), pageAt(part.to - 1)];
    const quotations = quotationsIn(result).map(({ text }) => text);
    const names = last < 0 ? [] : splitItems(result).mentions.map(({ name }) => name);
    if (quotations.length + names.length === 0) return {};

    const source = this.searchable();
    source.searched = 0;
    let cursor = source.startOf(first);
    const quotes = this.checkEach(quotations, (quotation) => {
      // Results mostly follow their source's order, which keeps a long list of them quick.
      const at = source.find(quotation, cursor) ?? source.find(quotation);
      if (at === undefined) return false;
      cursor = at;
      return last < 0 || source.sectionAt(at) + 1;
    });
    const pages = this.checkEach(names, (name) => {
      const found: number[] = [];
      for (let page = first; page <= last; page++) {
        const at = source.find(name, source.startOf(page));
        page = at === undefined ? last + 1 : source.sectionAt(at);
        if (page <= last && found.push(page + 1) > MAX_PAGES_OF_NAME) return undefined;
      }
      return found.length > 0 ? found : undefined;
    });
    return { quotes, pages };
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
    const { text, pageOffsets } = this;
    const pages = (): string[] =>
      pageOffsets.map((start, index) => text.slice(text.indexOf(']', start) + 1, pageOffsets[index + 1]));
    this.quotable ??= new Quotable(pageOffsets.length > 0 ? pages() : [text]);
    return this.quotable;
  }
}
