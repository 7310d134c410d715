import { join } from 'node:path';
import { Journal } from '../journal/journal.js';
import { digestOf } from '../system/digest.js';
import { appendLines } from '../system/durable.js';
import { Lease } from '../system/lease.js';
import { LIST_MARKER } from '../system/markdown.js';
import { namesIn, readLines } from '../system/read.js';
import { redact } from '../system/secrets.js';
import { clip, type Language } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';

export const MEMORY_JOURNAL = 'memory';

const PREFERENCES_GIVEN = 10;
const PREFERENCE = new RegExp(String.raw`^${LIST_MARKER}(?:用户偏好|User preference)\s*[:：]\s*(\S.*)`, 'iu');

export interface Memory {
  /** Identifies the memory, so that a repeated clean-up does not write it twice. */
  subject: string;
  line: string;
}

/** Appends to today's note, which the host may be writing too. Gives the note and the lines that are new, if any are. */
export function remember(
  workspace: Workspace,
  group: { key: string; language: Language; memories: Memory[] },
): Promise<{ file: string; lines: string[] } | undefined> {
  return Lease.on(workspace, 'memory', 'notes').during(() => {
    const journal = new Journal(workspace, MEMORY_JOURNAL);
    const records = [...journal.readNew()];
    const saved = new Set(records.flatMap((record) => (record.type === 'memory_saved' ? record.keys : [])));
    // After a crash, a line may be in the note without its `memory_saved` record.
    for (const record of records) {
      if (record.type !== 'memory_begun' || saved.has(record.key)) continue;
      if (linesOf(workspace, record.note).includes(record.line)) saved.add(record.key);
    }
    const fresh = group.memories
      .map(({ subject, line }) => ({ key: digestOf(`${group.key}/${subject}`), line: redact(line) }))
      .filter(({ key }) => !saved.has(key));
    if (fresh.length === 0) return undefined;

    const date = new Date().toLocaleDateString('sv-SE');
    const note = `${date}.md`;
    const file = join(workspace.memory, note);
    const lines = fresh.map(({ line }) => line);
    for (const memory of fresh) journal.append({ type: 'memory_begun', note, ...memory });
    appendLines(file, `\n${fillTemplate(`${group.language}/memory.md`, { date, lines })}`);
    journal.append({ type: 'memory_saved', keys: fresh.map(({ key }) => key) });
    return { file, lines };
  });
}

/** The latest ones, oldest first. They are read from the notes, so that a person can correct or remove them there. */
export function savedPreferences(workspace: Workspace): string[] {
  const notes = namesIn(workspace.memory).filter((name) => /^\d{4}-\d\d-\d\d.*\.md$/.test(name));
  const found = notes.flatMap((note) => linesOf(workspace, note).flatMap((line) => PREFERENCE.exec(line)?.[1] ?? []));
  return [...new Set(found.reverse())]
    .slice(0, PREFERENCES_GIVEN)
    .map((text) => clip(text, 200))
    .reverse();
}

function linesOf(workspace: Workspace, note: string): string[] {
  return [...readLines(join(workspace.memory, note))].map(({ text }) => text);
}
