import { wordsOf } from './quotations.js';

/** An ellipsis, or words that the quoter put in. */
const OMISSION = /…|\.(?: ?\.){2,}|\[[^[\]]*\](?!\()/;
const JOIN_EVERY = 10_000;

/**
 * A text, ready to be searched for quotations. Its words are run together, so that "well-known", "well known" and
 * a word that a line end broke all match. A match begins and ends between words, so "safe" is not in "unsafe".
 */
export class Quotable {
  /** Characters that searches have passed over. */
  searched = 0;
  private readonly letters: string;
  private readonly edges = new EdgeSet();
  /** Where each section starts, and where the last ends. */
  private readonly starts: number[] = [0];

  constructor(sections: string[]) {
    const joined: string[] = [];
    let words: string[] = [];
    let length = 0;
    this.edges.add(0);
    for (const section of sections) {
      for (const word of wordsOf(section)) {
        length += word.length;
        this.edges.add(length);
        if (words.push(word) < JOIN_EVERY) continue;
        joined.push(words.join(''));
        words = [];
      }
      this.starts.push(length);
    }
    this.letters = [...joined, ...words].join('');
  }

  /** Where a quotation first starts, at or after `from`. The pieces around its omissions must come in their order. */
  find(quotation: string, from = 0): number | undefined {
    let start: number | undefined;
    let cursor = from;
    for (const piece of quotation.split(OMISSION)) {
      const wanted = [...wordsOf(piece)].join('');
      if (!wanted) continue;
      let at = this.letters.indexOf(wanted, cursor);
      while (at !== -1 && !(this.edges.has(at) && this.edges.has(at + wanted.length)))
        at = this.letters.indexOf(wanted, at + 1);
      this.searched += (at === -1 ? this.letters.length : at) - cursor;
      if (at === -1) return undefined;
      start ??= at;
      cursor = at + wanted.length;
    }
    return start;
  }

  sectionAt(position: number): number {
    return this.starts.findLastIndex((start) => start <= position);
  }

  startOf(section: number): number {
    return this.starts[section] ?? this.letters.length;
  }
}

/** A set of offsets at one byte each, where a `Set` would take fifty. */
class EdgeSet {
  private marks = new Uint8Array(1024);

  add(offset: number): void {
    if (offset >= this.marks.length) {
      const larger = new Uint8Array(2 * offset);
      larger.set(this.marks);
      this.marks = larger;
    }
    this.marks[offset] = 1;
  }

  has(offset: number): boolean {
    return this.marks[offset] === 1;
  }
}
