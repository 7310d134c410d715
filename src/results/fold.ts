import type { Value } from './fields.js';
import { itemKey } from './names.js';
import { own } from './records.js';
import { cellOf, type TableRecord } from './table.js';

/**
 * One record from those of a source's parts, given in their order. For each field the first value with a checked
 * quotation wins, or else the first. The values that differ from it are its conflicts.
 */
export function foldParts(parts: TableRecord[], fields: string[]): TableRecord {
  const [first] = parts as [TableRecord];
  if (parts.length === 1) return first;
  const folded: TableRecord = { cells: { ...first.cells }, source: first.source, origin: first.origin };
  for (const name of fields) {
    const stated = parts
      .map((part) => ({ value: cellOf(part, name) as Value, evidence: own(part.evidence, name) }))
      .filter(({ value }) => value !== null);
    // A value that a person has corrected is unchecked, and goes before the model's.
    const chosen =
      stated.find(({ evidence }) => evidence?.outcome === 'unchecked') ??
      stated.find(({ evidence }) => evidence?.outcome === 'found') ??
      stated[0];
    folded.cells[name] = chosen?.value ?? null;
    if (chosen?.evidence) folded.evidence = { ...folded.evidence, [name]: chosen.evidence };
    const seen = new Set([keyOf(chosen?.value)]);
    const others = stated.filter(({ value }) => !seen.has(keyOf(value)) && seen.add(keyOf(value)));
    if (others.length > 0)
      folded.conflicts = { ...folded.conflicts, [name]: others.map(({ value, evidence }) => ({ value, ...evidence })) };
  }
  return folded;
}

const keyOf = (value: unknown): unknown => (typeof value === 'string' ? itemKey(value) : value);
