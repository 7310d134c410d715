import { randomUUID } from 'node:crypto';
import type { Flag } from '../../journal/change-records.js';
import { digestOf } from '../../system/digest.js';
import { clip, oneLine } from '../../system/text.js';
import { PLAIN_DIFF } from '../diffstat.js';
import type { Git } from '../git.js';
import { type ChangedFile, type Finding, without } from './changed-file.js';
import { type Checks, editedChecks } from './edited-checks.js';
import { weakenedTests } from './weakened-tests.js';

const LARGEST_FILE = 2 * 1024 * 1024;
/** Below the limit on what a program may print. */
const BYTES_AT_ONCE = 5 * 1024 * 1024;
const EXAMPLES = 3;

type Given = Omit<Checks, 'read'>;

/** How the change from one tree to another weakens the tests or edits the check. */
export async function findFlags(git: Git, from: string, to: string, checks: Given): Promise<Flag[]> {
  return (await findingsBetween(git, from, to, checks)).map(flagOf);
}

/**
 * The same for the mending of a conflict, whose `commit` has the markers. A file with markers cannot be read as code, so
 * it is held against each side, less what the other side had changed already.
 */
export async function findFlagsOfMending(
  git: Git,
  { commit, sides, files }: { commit: string; sides: string[]; files: string[] },
  to: string,
  checks: Given,
): Promise<Flag[]> {
  const found = (await findingsBetween(git, commit, to, checks)).filter(({ path }) => !files.includes(path));
  const base = await git.run(['merge-base', ...sides]);
  for (const [side = '', other = ''] of [sides, sides.toReversed()]) {
    const judged = await findingsBetween(git, base, other, checks);
    for (const finding of await findingsBetween(git, side, to, checks)) {
      if (!files.includes(finding.path)) continue;
      const isAlike = ({ kind, path }: Finding): boolean => kind === finding.kind && path === finding.path;
      const known = [...judged, ...found].filter(isAlike).flatMap(({ evidence }) => evidence);
      const evidence = without(finding.evidence, known);
      if (evidence.length > 0) found.push({ ...finding, evidence });
    }
  }
  return found.map(flagOf);
}

async function findingsBetween(git: Git, from: string, to: string, checks: Given): Promise<Finding[]> {
  const read = async (path: string): Promise<string | undefined> => {
    const { problem, stdout } = await git.attempt(['cat-file', 'blob', `${from}:${path}`]);
    return problem ? undefined : stdout;
  };
  return findingsIn(await changedFiles(git, from, to), { ...checks, read });
}

export async function findingsIn(files: ChangedFile[], checks: Checks): Promise<Finding[]> {
  return [...weakenedTests(files), ...(await editedChecks(files, checks))];
}

function flagOf({ kind, path, evidence }: Finding): Flag {
  const short = (text: string): string =>
    text
      .split(' → ')
      .map((side) => clip(oneLine(side), 120))
      .join(' → ');
  const examples = evidence.slice(0, EXAMPLES).map((text) => clip(short(text), 250));
  return { kind, path, examples, count: evidence.length, key: digestOf(JSON.stringify([kind, path, evidence])) };
}

async function changedFiles(git: Git, from: string, to: string): Promise<ChangedFile[]> {
  const fields = await git.list([...PLAIN_DIFF, '-z', '--raw', from, to]);
  const entries: { oldPath: string; path: string; objects: string[] }[] = [];
  for (let at = 0; at < fields.length; at++) {
    const [, , before = '', after = '', status = ''] = (fields[at] ?? '').split(' ');
    const oldPath = fields[++at] ?? '';
    entries.push({ oldPath, path: status.startsWith('R') ? (fields[++at] ?? '') : oldPath, objects: [before, after] });
  }
  const texts = await textsOf(git, [...new Set(entries.flatMap(({ objects }) => objects))]);
  return entries.map(({ objects: [before = '', after = ''], ...paths }) => ({
    ...paths,
    before: texts.get(before),
    after: texts.get(after),
  }));
}

/** A large or binary file stands as one line that names it, so that a change to it still shows. */
async function textsOf(git: Git, objects: string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  if (objects.length === 0) return texts;
  const batches: { objects: string[]; bytes: number }[] = [];
  for (const line of (await git.run(['cat-file', '--batch-check'], objects.join('\n'))).split('\n')) {
    const [object = '', type, size] = line.split(' ');
    if (type !== 'blob') continue;
    texts.set(object, `(${size} bytes, ${object.slice(0, 7)})`);
    if (Number(size) > LARGEST_FILE) continue;
    if ((batches.at(-1)?.bytes ?? BYTES_AT_ONCE) >= BYTES_AT_ONCE) batches.push({ objects: [], bytes: 0 });
    const batch = batches.at(-1) as (typeof batches)[number];
    batch.objects.push(object);
    batch.bytes += Number(size);
  }
  const mark = randomUUID();
  for (const batch of batches) {
    const [, ...parts] = (await git.run(['cat-file', `--batch=${mark}`], batch.objects.join('\n'))).split(`${mark}\n`);
    for (const [index, text] of parts.entries())
      if (!text.includes('\0')) texts.set(batch.objects[index] ?? '', text.replace(/\n$/, ''));
  }
  return texts;
}
