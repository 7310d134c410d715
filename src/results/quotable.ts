import { wordsOf } from './quotations.js';

/** An ellipsis, or a few words that the quoter put in. */
const OMISSION = /…|\.(?: ?\.){2,}|\[[^[\]]{0,24}\](?!\()/;
/** In letters. Without a limit, distant pieces of a source could be joined to say anything. */
const LONGEST_OMISSION = 1000;
/** Struck text, and the label of a tracked insertion. */
const CHANGES = /~~[^~\n]{1,2000}~~|\[inserted:/g;
const JOIN_EVERY = 10_000;

/** The pieces between a quotation's omissions, each with its words run together. */
export function piecesOf(quotation: string): { text: string; letters: string }[] {
  return quotation
    .split(OMISSION)
    .map((text) => ({ text, letters: [...wordsOf(text)].join('') }))
    .filter(({ letters }) => letters);
}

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

  /** The text as it reads with its changes made, if it has any. */
  private readonly changed?: Quotable;

  constructor(sections: string[], { isChanged = false } = {}) {
    if (!isChanged && sections.some((section) => section.search(CHANGES) !== -1))
      this.changed = new Quotable(
        sections.map((section) => section.replace(CHANGES, ' ')),
        { isChanged: true },
      );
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

  /** Where a quotation first starts, between `from` and `to`. The pieces around its omissions must come in their order. */
  find(quotation: string, from = 0, to?: number): number | undefined {
    const [first, ...others] = piecesOf(quotation).map(({ letters }) => letters);
    if (first === undefined) return undefined;
    for (let start = this.next(first, from, to); start !== undefined; start = this.next(first, start + 1, to)) {
      let end = start + first.length;
      const isWhole = others.every((piece) => {
        const at = this.next(piece, end, end + LONGEST_OMISSION + piece.length);
        end = (at ?? 0) + piece.length;
        return at !== undefined;
      });
      if (isWhole) return start;
    }
    return this.changed && this.findInChanged(this.changed, quotation, from, to);
  }

  /** The two texts share only their sections, so it gives the start of one. */
  private findInChanged(changed: Quotable, quotation: string, from: number, to?: number): number | undefined {
    const first = from === 0 ? 0 : this.sectionAt(from - 1) + 1;
    const before = changed.searched;
    const at = changed.find(quotation, changed.startOf(first), to && changed.startOf(this.sectionAt(to - 1) + 1));
    this.searched += changed.searched - before;
    return at === undefined ? undefined : this.startOf(changed.sectionAt(at));
  }

  private next(wanted: string, from: number, to?: number): number | undefined {
    const stretch = this.letters.slice(from, to);
    let at = stretch.indexOf(wanted);
    while (at !== -1 && !(this.edges.has(from + at) && this.edges.has(from + at + wanted.length)))
      at = stretch.indexOf(wanted, at + 1);
    this.searched += at === -1 ? stretch.length : at;
    return at === -1 ? undefined : from + at;
  }

  sectionAt(position: number): number {
    let [low, high] = [0, this.starts.length];
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if ((this.starts[middle] as number) <= position) low = middle;
      else high = middle;
    }
    return low;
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
