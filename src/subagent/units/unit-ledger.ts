import { appendUnit, type ClosedUnit, type UnitHeader, unitsOfAttempt } from '../../board/data-file.js';
import type { Evidence } from '../../results/evidence.js';
import { SavedItems } from '../../results/saved-items.js';
import { digestOf } from '../../system/digest.js';
import { redact } from '../../system/secrets.js';

/** The key of a subtask's one unit, when it has no sources. */
export const WHOLE_TASK = 'main';

export interface OpenUnit {
  key: string;
  source?: string;
  /** Compares results with the source that they were made from. */
  evidenceFor?(result: string): Evidence;
}

/**
 * What one attempt has in the data file, by the key of each whole unit as the file has it: a URL's secret is redacted.
 * Only the holder of the lease may use it.
 */
export class UnitLedger {
  /** Finished runs of the skill: whole units, and parts of sources. */
  runs = 0;
  private readonly keys = new Set<string>();
  /** The finished parts of the units that are still open. */
  private readonly parts = new Map<string, ClosedUnit[]>();
  /** Items that an agent saved as it went. After a hand-over, or in its last reply, it may give them again. */
  private readonly savedItems = new Map<string, SavedItems>();

  constructor(
    private readonly file: string,
    private readonly attempt: number,
  ) {
    for (const { header, text } of unitsOfAttempt(file, attempt)) this.note(header, text);
  }

  isFinished(key: string): boolean {
    return this.keys.has(redact(key));
  }

  /** How many characters of a source its finished parts cover. */
  readTo(key: string): number {
    return this.partsOf(key).at(-1)?.header.read_to ?? 0;
  }

  partsOf(key: string): ClosedUnit[] {
    return this.parts.get(redact(key)) ?? [];
  }

  /** Takes over a unit that was made elsewhere. After a kill, some of its parts may be here already. */
  adopt(parts: ClosedUnit[]): void {
    for (const part of parts.filter(({ header }) => !this.keys.has(header.key))) {
      const header = { ...part.header, attempt: this.attempt };
      appendUnit(this.file, header, part.text);
      this.note(header, part.text);
    }
  }

  /** Results on the way, while the unit is still open. False if they were all there already. */
  save(unit: OpenUnit, text: string): boolean {
    const whole = redact(unit.key);
    const fresh = this.unsaved(whole, text);
    if (fresh) this.append({ key: savedKey(whole, text), source: unit.source, part_of: whole }, fresh, unit);
    return fresh !== '';
  }

  /** Closes the unit or, with `readTo`, one part of it. */
  finish(unit: OpenUnit & Pick<UnitHeader, 'digest' | 'no_reuse' | 'kept'> & { readTo?: number }, text: string): void {
    const { source, digest, no_reuse, kept, readTo } = unit;
    const key = redact(unit.key);
    const part = readTo === undefined ? {} : { key: `${key}#${readTo}`, part_of: key, read_to: readTo };
    this.append({ key, source, digest, no_reuse, kept, ...part }, this.unsaved(key, text), unit);
  }

  private unsaved(key: string, text: string): string {
    if (this.keys.has(savedKey(key, text)) || !text.trim()) return '';
    return this.savedItems.get(key)?.unsaved(text) ?? text;
  }

  private append({ key, ...rest }: Omit<UnitHeader, 'attempt'>, text: string, unit: OpenUnit): void {
    const header = { key, attempt: this.attempt, ...rest, ...unit.evidenceFor?.(redact(text)) };
    appendUnit(this.file, header, text);
    this.note(header, text);
  }

  private note(header: UnitHeader, text: string): void {
    const { key, part_of: whole, read_to: readTo } = header;
    this.keys.add(key);
    if (header.digest !== undefined && !header.reused) this.runs++;
    if (whole === undefined) {
      this.savedItems.delete(key);
      this.parts.delete(key);
    } else if (readTo !== undefined) {
      this.parts.set(whole, [...this.partsOf(whole), { header, text }]);
    } else {
      this.savedItems.set(whole, (this.savedItems.get(whole) ?? new SavedItems()).add(text));
    }
  }
}

function savedKey(key: string, text: string): string {
  return `${key}#saved-${digestOf(text.trim())}`;
}
