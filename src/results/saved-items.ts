import { LINE_END } from '../system/markdown.js';
import { type Item, parseResult, resultText } from './items.js';
import { itemKey, nameAndNote } from './names.js';

/** Items that an agent has saved. It often lists them again, with other markers, after a hand-over or in its last reply. */
export class SavedItems {
  private readonly keys = new Set<string>();

  add(text: string): this {
    for (const item of parseResult(text).items) {
      // A repeat may leave out the lines below the first, or the whole note.
      const [first = ''] = item.written.split('\n', 1);
      for (const form of [item, nameAndNote(first), { name: item.name, note: '' }]) this.keys.add(keyOf(form));
    }
    return this;
  }

  /** The text without the items that are saved already. */
  unsaved(text: string): string {
    const lines: (string | undefined)[] = resultText(text).split(LINE_END);
    for (const item of parseResult(text).items) if (this.keys.has(keyOf(item))) lines.fill(undefined, ...item.lines);
    return lines
      .filter((line) => line !== undefined)
      .join('\n')
      .trim();
  }
}

function keyOf({ name, note }: Pick<Item, 'name' | 'note'>): string {
  return `${itemKey(name)}\n${itemKey(note)}`;
}
