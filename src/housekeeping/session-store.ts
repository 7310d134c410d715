import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { replaceFile } from '../system/durable.js';
import { InputError, messageOf } from '../system/errors.js';
import { namesIn, readText } from '../system/read.js';
import { type FileFacts, factsOf, isOlderThan, RECENT_MS } from './file-facts.js';

const MAX_INDEX_BYTES = 256 * 1024 * 1024;
const MAIN_SESSION = /^agent:[^:]+:main$/i;
const DATABASE = 'openclaw-agent.sqlite';

const entrySchema = z.object({
  sessionId: z.string().min(1),
  // A time in seconds, or an invalid one, must not be read as very old.
  updatedAt: z.number().min(1e11).optional().catch(undefined),
  status: z.unknown().optional(),
});

/** A session that has expired, or a file that belongs to none. */
export interface Stale {
  kind: 'orphan' | 'expired';
  /** The session's key, or the orphan's file name. */
  key: string;
  files: FileFacts[];
}

export interface Scan {
  stale: Stale[];
  /** Sessions, the stale ones included. */
  registered: number;
}

export const indexOf = (folder: string): string => join(folder, 'sessions.json');

/** Today's OpenClaw keeps its sessions in SQLite, and what is left in the folder may be the only copy of something. */
export function isSqliteStore(folder: string): boolean {
  return ['.', 'agent', '../agent'].some((place) => existsSync(join(folder, place, DATABASE)));
}

/** The orphans and expired sessions of a sessions.json store. A missing or broken index is an `InputError`. */
export function scanStore(folder: string): Scan {
  const index = Object.entries(readIndex(folder));
  const transcripts = namesIn(folder).filter((name) => name.endsWith('.jsonl'));
  const byStem = new Map<string, FileFacts[]>();
  for (const file of factsOf(transcripts.map((name) => join(folder, name)))) {
    for (const stem of stemsOf(basename(file.path))) byStem.set(stem, [...(byStem.get(stem) ?? []), file]);
  }
  const isAtRest = (file: FileFacts): boolean =>
    file.isPlain && isOlderThan(RECENT_MS, file) && !existsSync(`${file.path}.lock`);

  const sessions = index.map(([key, value]) => {
    const entry = entrySchema.safeParse(value).data;
    const files = [...new Set(namesWithin(value).flatMap((name) => byStem.get(name.toLowerCase()) ?? []))];
    const isOld = entry?.updatedAt !== undefined && isOlderThan(RECENT_MS, { modifiedAt: entry.updatedAt });
    const isExpired = isOld && !MAIN_SESSION.test(key) && entry?.status !== 'running' && files.every(isAtRest);
    return { key, files, isSession: entry !== undefined, isExpired };
  });
  const registered = sessions.filter(({ isSession }) => isSession).length;
  if (registered === 0 && index.length > 0) throw broken(folder, 'has no entry with a sessionId');

  const needed = new Set(sessions.flatMap(({ files, isExpired }) => (isExpired ? [] : files)));
  const indexed = new Set(sessions.flatMap(({ files }) => files));
  const orphans = [...new Set([...byStem.values()].flat())].filter((file) => !indexed.has(file) && isAtRest(file));
  const expired = sessions.filter(({ isExpired }) => isExpired);
  return {
    registered,
    stale: [
      ...orphans.map((file): Stale => ({ kind: 'orphan', key: basename(file.path), files: [file] })),
      ...expired.map(({ key, files }): Stale => ({ kind: 'expired', key, files: files.filter((f) => !needed.has(f)) })),
    ],
  };
}

/** Keeps every other entry as it is, and a copy of the old index, whose path it gives. The caller holds the lock. */
export function removeFromIndex(folder: string, keys: string[]): string {
  const file = indexOf(folder);
  const mode = statSync(file).mode & 0o777;
  const copy = `${file}.bak.${new Date().toISOString().replaceAll(':', '-')}`;
  const gone = new Set(keys);
  const kept = Object.entries(readIndex(folder)).filter(([key]) => !gone.has(key));
  replaceFile(copy, readFileSync(file), mode);
  replaceFile(file, `${JSON.stringify(Object.fromEntries(kept), null, 2)}\n`, mode);
  return copy;
}

function readIndex(folder: string): Record<string, unknown> {
  if (!existsSync(indexOf(folder))) throw broken(folder, 'is missing');
  const text = readText(indexOf(folder), MAX_INDEX_BYTES);
  let index: unknown;
  try {
    index = JSON.parse(text);
  } catch (error) {
    throw broken(folder, `is not valid JSON (${messageOf(error)})`);
  }
  if (typeof index !== 'object' || index === null || Array.isArray(index))
    throw broken(folder, 'is not an object of sessions by key');
  return index as Record<string, unknown>;
}

function broken(folder: string, problem: string): InputError {
  return new InputError(
    `${indexOf(folder)}: ${problem}. Without it every transcript looks like an orphan, so that folder is left alone.`,
  );
}

/**
 * The names that an entry may use for a transcript: its file name, or the id in `<id>.jsonl` and
 * `<id>-topic-<topic>.jsonl`.
 */
function stemsOf(name: string): Set<string> {
  const folded = name.toLowerCase();
  const stem = folded.slice(0, -'.jsonl'.length);
  return new Set([folded, stem, stem.replace(/-topic-.*/s, ''), stem.replace(/\..*/s, '')]);
}

/** Every session id and transcript that an entry names, at any depth, because checkpoints name their own. */
function namesWithin(value: unknown): string[] {
  const names: string[] = [];
  const pending: [string, unknown][] = [['', value]];
  for (const [field, inner] of pending) {
    if (typeof inner === 'object' && inner !== null) for (const entry of Object.entries(inner)) pending.push(entry);
    else if (typeof inner !== 'string') continue;
    else if (/\.jsonl$/i.test(inner.trim())) names.push(inner.trim().replace(/^.*[/\\]/s, ''));
    else if (/session_?id$/i.test(field)) names.push(inner.trim());
  }
  return names;
}
