import { Fault } from '../../system/errors.js';
import { clip } from '../../system/text.js';
import { linesAt, numbered } from './lines.js';

const LINES_AROUND = 2;
const LINES_SHOWN = 12;
const PLACES_NAMED = 10;

// The file is held as Latin-1, one character for each byte, so that the rest of it stays as it is in any encoding.
const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
const asText = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();

interface Edit {
  /** For messages. */
  path: string;
  old: string;
  fresh: string;
  all?: boolean;
}

/** Replaces exact text, whatever the line ends. `shown` is the first place, as it now reads. */
export function replaceText(file: Buffer, edit: Edit): { content: Buffer; count: number; shown: string } {
  const text = file.toString('latin1');
  const [old, fresh] = [edit.old, edit.fresh].map((given) => asBytes(given).replaceAll('\r\n', '\n')) as [
    string,
    string,
  ];
  const refuse = (problem: string): Fault => new Fault('permanent', `${edit.path}: ${problem}`);
  const places = placesOf(old, text);
  if (places.length === 0) throw refuse(`does not hold that text. ${hintFor(old, fresh, text)}`);
  if (old === fresh) throw refuse('old and new are the same, so nothing was changed.');
  const starts = places.map(({ from }) => from);
  if (places.length > 1 && !edit.all) {
    const lines = [...new Set(linesAt(text, starts.slice(0, PLACES_NAMED)))].join(', ');
    throw refuse(
      `holds that text ${places.length} times, at lines ${lines}. Give more of the text around the one that you mean, or set all.`,
    );
  }
  // An edit that adds to a text would add again if it were repeated, as it is after a kill.
  const made = fresh.trim() === old.trim() ? [] : placesOf(fresh, text);
  if (fresh.includes(old) && places.every(({ from, to }) => made.some((place) => place.from <= from && to <= place.to)))
    throw refuse('holds the new text there already, so nothing was changed.');

  let [content, next] = ['', 0];
  for (const { from, to } of places) {
    content += text.slice(next, from) + fresh.replaceAll('\n', lineEndAt(text, from));
    next = to;
  }
  content += text.slice(next);
  const [line = 1] = linesAt(text, starts.slice(0, 1));
  const shown = linesOf(content, line - LINES_AROUND, fresh.split('\n').length + 2 * LINES_AROUND);
  return { content: Buffer.from(content, 'latin1'), count: places.length, shown };
}

function placesOf(wanted: string, text: string): { from: number; to: number }[] {
  const plain = text.replaceAll('\r\n', '\n');
  const found: number[] = [];
  for (let at = wanted ? plain.indexOf(wanted) : -1; at !== -1; at = plain.indexOf(wanted, at + wanted.length))
    found.push(at, at + wanted.length);
  // Each offset moves on by the carriage returns before it.
  let [dropped, end] = [0, text.indexOf('\r\n')];
  const offsets = found.map((offset) => {
    for (; end !== -1 && end - dropped < offset; dropped++) end = text.indexOf('\r\n', end + 2);
    return offset + dropped;
  });
  return offsets.flatMap((from, index) => (index % 2 ? [] : { from, to: offsets[index + 1] as number }));
}

function lineEndAt(text: string, offset: number): string {
  const after = text.indexOf('\n', offset);
  return text[(after === -1 ? text.lastIndexOf('\n') : after) - 1] === '\r' ? '\r\n' : '\n';
}

/** The likely reason, with the lines to copy from. */
function hintFor(old: string, fresh: string, text: string): string {
  const bare = old.replace(/^\d+\|/gm, '');
  if (bare !== old && placesOf(bare, text).length > 0) return 'Leave the line numbers and their | out of old and new.';
  const squeezed = (line: string): string => line.replace(/[ \t\r]+/g, '');
  const wanted = bare.split('\n').map(squeezed);
  const lines = text.split('\n').map(squeezed);
  const useful = new Set(wanted.filter(Boolean));
  let best = { first: 0, score: 0 };
  for (const [index, line] of lines.entries()) {
    const at = useful.has(line) ? wanted.indexOf(line) : wanted[0] && line.includes(wanted[0]) ? 0 : -1;
    if (at === -1) continue;
    const score = wanted.reduce((sum, one, i) => sum + (lines[index - at + i]?.includes(one) ? one.length : 0), 0);
    if (score > best.score) best = { first: index - at + 1, score };
  }
  const isSpacing = best.score > 0 && best.score === wanted.join('').length;
  const [made] = !isSpacing && fresh.trim().length > 3 ? placesOf(fresh, text) : [];
  if (made)
    return `It holds the new text at line ${linesAt(text, [made.from])[0]}, so the edit may have been made already.`;
  if (best.score <= 3) return 'Read the file, and copy the text exactly.';
  const lead = isSpacing ? 'These lines differ from it only in spaces or tabs' : 'The nearest lines are these';
  return `${lead}. Copy from them exactly:\n${linesOf(text, best.first, wanted.length)}`;
}

function linesOf(bytes: string, from: number, count: number): string {
  const first = Math.max(1, from);
  const lines = bytes
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .slice(first - 1, from - 1 + count);
  const shown = lines.slice(0, LINES_SHOWN).map((line) => clip(asText(line), 300));
  return numbered(shown, first) + (lines.length > shown.length ? '\n…' : '');
}
