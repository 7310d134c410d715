import { struck, superscript } from '../markup.js';
import { eachLine, inside, LINE } from './flow.js';
import { EMPHASES, type Mark, maxNestingOf } from './tags.js';

type Kind = Mark | 'pre' | 'heading' | 'link' | 'item' | 'quotation' | 'table';

/** What is open around the text that is being written. Each kind rewrites its text, so each has a limit. */
export class Nesting {
  private readonly depths = new Map<Kind, number>();

  get isEmpty(): boolean {
    return ![...this.depths.values()].some(Boolean);
  }

  depthOf(kind: Kind): number {
    return this.depths.get(kind) ?? 0;
  }

  has(kind: Kind): boolean {
    return this.depthOf(kind) > 0;
  }

  within(kind: Kind, write: () => string): string {
    const depth = this.depthOf(kind);
    this.depths.set(kind, depth + 1);
    const text = write();
    this.depths.set(kind, depth);
    return text;
  }

  /** `marks` are from the innermost. */
  marked(marks: Mark[], write: () => string): string {
    const due = marks.filter((mark) => {
      const spoilsCode = this.has('pre') && mark !== struck && maxNestingOf(mark) === 1;
      return !spoilsCode && this.depthOf(mark) < maxNestingOf(mark);
    });
    const mark = due.pop();
    if (!mark) return write();
    const text = this.within(mark, () => this.marked(due, write));
    if (mark === superscript && /^\s*\[\^[^\]]*\]\s*$/.test(text)) return text;
    if (!EMPHASES.has(mark)) return eachLine(text, mark);
    return inside(text, (inner) => (inner.includes('\n') || inner.includes(LINE) ? inner : mark(inner)));
  }
}
