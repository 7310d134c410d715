import type { Field } from '../skills/clarify.js';
import { isRecord, parseJson, plainKey } from '../system/documents.js';
import { t } from '../system/language.js';
import { withoutMarker } from '../system/markdown.js';

/** A person's reply by field name, before any value is checked. */
export interface FormReply {
  values: Record<string, unknown>;
  problems: string[];
}

const NAMED_LINE = /^([^:：]{1,80}?)\s*[:：]\s*(.*)$/;
const NUMBERED_LINE = /^(\d{1,3})(?:[)）、]|\.\s)\s*(.*)$/;

/** A JSON object, `name: value` lines or numbered lines. Undefined for any other reply. `fields` ends with the notes. */
export function labelledReply(text: string, fields: Field[]): FormReply | undefined {
  const plain = (name: string): string => plainKey(name.normalize('NFKC'));
  const named = (key: string): Field | undefined => fields.find(({ name }) => plain(name) === plain(key));
  const lines = linesOf(text);
  const json = parseJson(text);
  const byName = lines.map((line) => NAMED_LINE.exec(withoutMarker(line)));
  const byNumber = lines.map((line) => NUMBERED_LINE.exec(line));
  const hasSeveralFields = fields.length > 2;

  let pairs: { label: string; field: Field | undefined; value: unknown }[];
  if (isRecord(json) && (hasSeveralFields || Object.keys(json).every(named) || Object.keys(json).some(named))) {
    pairs = Object.entries(json).map(([label, value]) => ({ label, field: named(label), value }));
  } else if (byName.some((match) => match && named(match[1] ?? ''))) {
    pairs = byName.map((m, i) => ({ label: m?.[1] ?? lines[i] ?? '', field: named(m?.[1] ?? ''), value: m?.[2] }));
  } else if (hasSeveralFields && byNumber.some(Boolean)) {
    pairs = byNumber.map((m, i) => ({ label: lines[i] ?? '', field: fields[Number(m?.[1]) - 1], value: m?.[2] }));
  } else if (hasSeveralFields && /^\s*\{/.test(text)) {
    return { values: {}, problems: [t`That is not valid JSON.`] };
  } else return undefined;

  return {
    values: Object.fromEntries(pairs.flatMap(({ field, value }) => (field ? [[field.name, value]] : []))),
    problems: pairs.flatMap(({ field, label }) => (field ? [] : t`"${label}" names no field.`)),
  };
}

/** A reply with one line per open field, or per field of the form. A single open field takes the whole text. */
export function positionalReply(text: string, open: Field[], all: Field[]): FormReply {
  const given = linesOf(text);
  const fields = given.length === all.length ? all : open;
  const lines = fields.length === 1 ? [text.trim()] : given;
  if (lines.length > fields.length) {
    return { values: {}, problems: [t`That is ${lines.length} lines for ${fields.length} fields.`] };
  }
  // `topik: bees` is a misspelt name, and not the first field's value.
  const misspelt = fields.length > 1 ? lines.flatMap((line) => /^(\w+)(?::\s|：)/.exec(line)?.[1] ?? []) : [];
  if (misspelt.length > 0) return { values: {}, problems: misspelt.map((label) => t`"${label}" names no field.`) };
  return { values: Object.fromEntries(lines.map((line, index) => [fields[index]?.name, line])), problems: [] };
}

function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}
