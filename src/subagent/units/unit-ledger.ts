import { appendUnit, type ClosedUnit, type UnitHeader, unitsOfAttempt } from '../../board/data-file.js';
import type { Evidence } from '../../results/evidence.js';
import { SavedItems } from '../../results/saved-items.js';
import { digestOf } from '../../system/digest.js';
import { redact } from '../../system/secrets.js';

/** In characters. */
export interface Stretch {
  from: number;
  to: number;
}

interface OpenUnit {
  key: string;
  source?: string;
  position?: number;
  text?: string;
}

/** A stretch of a unit's text, which may be all of it. */
export interface OpenPart extends Stretch {
  whole: OpenUnit;
  /** Compares results with the source that they were made from. */
  evidenceFor?(result: string): Evidence;
}

/** What a header says besides where the unit stands. */
export type Origin = Omit<UnitHeader, 'key' | 'attempt' | 'source' | 'position' | 'part_of' | 'read_from' | 'read_to'>;

/**
 * What one attempt has in the data file, by the key of each whole unit as the file has it: a URL's secret is redacted.
 * Only the holder of the lease may use it.
 */
export class UnitLedger {
  /** Finished runs of the skill: whole units, and parts of sources. */
  runs = 0;
  /** The ids of those runs. */
  readonly committed = new Set<string>();
  /** The rows that have a result. */
  rows = 0;
  restartsInAll = 0;
  private readonly keys = new Set<string>();
  /** The finished parts of the units that are still open, in the order of their text. */
  private readonly parts = new Map<string, ClosedUnit[]>();
  /** Items that an agent saved as it went. After a hand-over, or in its last reply, it may give them again. */
  private readonly savedItems = new Map<string, SavedItems>();
  private readonly rowsByUnit = new Map<string, number>();
  private readonly partKeys = new Map<string, string[]>();
  private readonly restarts = new Map<string, number>();

  constructor(
    private readonly file: string,
    readonly attempt: number,
    private readonly options?: { sync: boolean },
  ) {
    for (const { header, text } of unitsOfAttempt(file, attempt)) this.note(header, text);
  }

  isFinished(key: string): boolean {
    return this.keys.has(redact(key));
  }

  partsOf(key: string): ClosedUnit[] {
    return this.parts.get(redact(key)) ?? [];
  }

  /** The finished rows of a table. */
  rowsOf(key: string): number {
    return this.rowsByUnit.get(redact(key)) ?? 0;
  }

  restartsOf(key: string): number {
    return this.restarts.get(redact(key)) ?? 0;
  }

  /** Voids what a unit has so far. It is synced, because the snapshot that those parts came from goes next. */
  startOver({ key, source, position }: OpenUnit): void {
    const whole = redact(key);
    const header = {
      key: `${whole}#start`,
      attempt: this.attempt,
      source,
      position,
      part_of: whole,
      starts_over: true,
    };
    appendUnit(this.file, header, '');
    this.note(header, '');
  }

  /** The stretches of a unit's text that no finished part covers. An empty text is one. */
  holesIn({ key, text = '' }: OpenUnit): Stretch[] {
    const holes: Stretch[] = [];
    let from = 0;
    for (const { header } of this.partsOf(key)) {
      // A part with no `read_from` follows the one before it.
      const to = header.read_from ?? from;
      if (to > from) holes.push({ from, to });
      from = header.read_to ?? from;
    }
    return from < text.length || from === 0 ? [...holes, { from, to: text.length }] : holes;
  }

  /** Whether it ends the text, and all before it is finished. */
  isLast({ whole, from, to }: OpenPart): boolean {
    return to === (whole.text?.length ?? 0) && this.holesIn(whole)[0]?.from === from;
  }

  /** Takes over a unit that was made elsewhere. After a kill, some of its parts may be here already. */
  adopt(parts: ClosedUnit[], { position, fileDigest }: { position?: number; fileDigest?: string }): void {
    for (const { header, text } of parts.filter(({ header }) => !this.keys.has(header.key)))
      this.write({ ...header, attempt: this.attempt, position, run: undefined, file_digest: fileDigest }, text);
  }

  /** Results on the way, while the unit is still open. False if they were all there already. */
  save(part: OpenPart, text: string): boolean {
    const whole = redact(part.whole.key);
    const fresh = this.unsaved(whole, text);
    if (fresh) this.append(part, fresh, { key: savedKey(whole, text), part_of: whole });
    return fresh !== '';
  }

  finishPart(part: OpenPart, text: string, origin: Origin): void {
    const whole = redact(part.whole.key);
    const header = { key: `${whole}#${part.to}`, part_of: whole, read_to: part.to, ...origin };
    this.append(part, this.unsaved(whole, text), header);
  }

  /** Closes the unit. */
  finish(part: OpenPart, text: string, origin: Origin): void {
    const key = redact(part.whole.key);
    this.append(part, this.unsaved(key, text), { key, ...origin });
  }

  private unsaved(key: string, text: string): string {
    const saved = this.savedItems.get(key);
    if (!text.trim() || (saved && this.keys.has(savedKey(key, text)))) return '';
    return saved?.unsaved(text) ?? text;
  }

  private append(part: OpenPart, text: string, { key, ...rest }: Omit<UnitHeader, 'attempt'>): void {
    const { source, position } = part.whole;
    const place = { source, position, read_from: part.from || undefined };
    this.write({ key, attempt: this.attempt, ...place, ...rest, ...part.evidenceFor?.(redact(text)) }, text);
  }

  private write(header: UnitHeader, text: string): void {
    appendUnit(this.file, header, text, this.options);
    this.note(header, text);
  }

  private note(header: UnitHeader, text: string): void {
    const { key, part_of: whole, read_to: readTo } = header;
    this.keys.add(key);
    if (whole !== undefined && !this.partKeys.get(whole)?.push(key)) this.partKeys.set(whole, [key]);
    if (header.run) this.committed.add(header.run);
    this.rows += header.rows ?? 0;
    if (header.rows) this.rowsByUnit.set(whole ?? key, this.rowsOf(whole ?? key) + header.rows);
    const isBareClose = (header.read_from ?? header.rows) !== undefined && !header.run;
    if (header.digest !== undefined && !header.reused && !isBareClose) this.runs++;
    if (whole === undefined) {
      this.savedItems.delete(key);
      this.parts.delete(key);
    } else if (header.starts_over) {
      for (const known of this.partKeys.get(whole) ?? []) this.keys.delete(known);
      this.partKeys.delete(whole);
      this.keys.delete(whole);
      this.rows -= this.rowsOf(whole);
      this.rowsByUnit.delete(whole);
      this.restartsInAll++;
      this.savedItems.delete(whole);
      this.parts.delete(whole);
      this.restarts.set(whole, this.restartsOf(whole) + 1);
    } else if (readTo !== undefined) {
      const parts = this.partsOf(whole);
      const before = parts.findLastIndex((part) => (part.header.read_to ?? 0) < readTo);
      parts.splice(before + 1, 0, { header, text });
      this.parts.set(whole, parts);
    } else {
      this.savedItems.set(whole, (this.savedItems.get(whole) ?? new SavedItems()).add(text));
    }
  }
}

function savedKey(key: string, text: string): string {
  return `${key}#saved-${digestOf(text.trim())}`;
}
