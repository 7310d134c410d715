import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { journalOf } from '../../board/events.js';
import { belowHeadOf, splitHead } from '../../board/hand-front-matter.js';
import { type Project, projectFile, subtasksOf } from '../../board/project.js';
import { MAX_STATUS_BYTES, readStatus } from '../../board/status-reader.js';
import { earlierDataFile, type Planned, type PlannedSubtask } from '../../board/subtask.js';
import { approvedBody, MAX_TASK_BYTES, renderTaskFile, withAddedKeys } from '../../board/task-file.js';
import { TrackedSubtask } from '../../board/tracked-subtask.js';
import { isFromNewerRelease } from '../../journal/journal.js';
import { digestOf } from '../../system/digest.js';
import { isRecord, parseJson } from '../../system/documents.js';
import { InputError } from '../../system/errors.js';
import { fileProblem, readText } from '../../system/read.js';
import type { Workspace } from '../../workspace/paths.js';

type Change = (text: string) => string;
/** From an offset in a file as it was to the same spot in the file as it is rewritten. */
type Offsets = (offset: number) => number;

export interface Rewritten {
  file: string;
  text: string | Uint8Array;
  mode?: number;
}

/** `planned_as` is history. A server refuses reasoning that is sent back changed. */
const KEPT_FIELDS = /^(?:planned_as|extra|reasoning\w*)$/;
const UNIT_HEADER = /^(<!-- unit )(\{.*\})( -->\s*)$/s;

/** Each stored file that names an old path, with the new ones. Results stay as they are: later work was made from them. */
export function* rewritten(workspace: Workspace, projects: Project[], change: Change): Generator<Rewritten> {
  const offsets = new Map<string, Offsets>();
  const idOfJournal = new Map<string, string>();
  const statusDigests = new Map<string, string>();
  for (const before of projects) {
    const project = movedProject(before, change);
    const old = subtasksOf(workspace, before);
    for (const [index, subtask] of subtasksOf(workspace, project).entries()) {
      const { data, status } = subtask.files;
      yield* taskFile(old[index] as PlannedSubtask, subtask, index + 1);
      const lines = changeLines(data, (line) => movedHeader(line, change));
      if (lines) {
        offsets.set(subtask.id, lines.offsets);
        yield { file: data, text: lines.text };
      }
      const { redo } = new TrackedSubtask(subtask).progress;
      const copy = redo && earlierDataFile(subtask, redo.attempt);
      const copied = copy && changeLines(copy, (line) => movedHeader(line, change));
      if (copy && copied) yield { file: copy, text: copied.text };
      const { digest } = readStatus(status);
      const body = digest && change(splitHead(readText(status, MAX_STATUS_BYTES)).body);
      if (digest && body && digestOf(body) !== digest) {
        statusDigests.set(digest, digestOf(body));
        yield { file: status, text: belowHeadOf(status, body) };
      }
      idOfJournal.set(journalOf(subtask).file, subtask.id);
    }
    yield { file: projectFile(workspace, project.name), text: `${JSON.stringify(project, null, 2)}\n` };
  }
  const journals = existsSync(workspace.journals) ? readdirSync(workspace.journals, { recursive: true }) : [];
  for (const file of journals.map((name) => join(workspace.journals, String(name)))) {
    const own = offsets.get(idOfJournal.get(file) ?? '');
    const movedLine = (line: string): string => {
      const stored = parseJson(line);
      if (!isRecord(stored)) return change(line);
      const record = withChange(stored, change);
      // These describe other files, which have changed.
      if (own && typeof record.data_bytes === 'number') record.data_bytes = own(record.data_bytes);
      if (typeof record.status_digest === 'string')
        record.status_digest = statusDigests.get(record.status_digest) ?? record.status_digest;
      const sizes = record.type === 'output_written' && isRecord(record.data) ? record.data : {};
      for (const [id, size] of Object.entries(sizes)) sizes[id] = offsets.get(id)?.(Number(size)) ?? size;
      return JSON.stringify(record);
    };
    const lines =
      file.endsWith('.jsonl') && !fileProblem(file) && !isFromNewerRelease(file) && changeLines(file, movedLine);
    if (lines) yield { file, text: lines.text };
  }
}

export function movedProject(before: Project, change: Change): Project {
  const project = withChange(before, change);
  for (const [index, task] of project.subtasks.entries()) {
    const { cwd, sources } = before.subtasks[index] as Planned;
    for (const [place, source] of task.sources.entries()) {
      const location = sources[place]?.location as string;
      if (location.startsWith('/') && (location !== source.location || cwd !== task.cwd))
        source.planned_as ??= { location, cwd };
    }
  }
  return project;
}

/** One that was edited stays as it is, and is refused as before. */
function* taskFile(before: PlannedSubtask, subtask: PlannedSubtask, position: number): Generator<Rewritten> {
  const file = subtask.files.task;
  let old: string;
  try {
    old = readText(file, MAX_TASK_BYTES);
  } catch (error) {
    if (error instanceof InputError) return;
    throw error;
  }
  if (approvedBody(before, old) === undefined) return;
  const text = renderTaskFile(subtask, position);
  subtask.plan.task_digest = digestOf(text);
  yield { file, text: digestOf(old) === before.plan.task_digest ? text : withAddedKeys(old, text), mode: 0o444 };
}

function movedHeader(line: string, change: Change): string {
  const [, open, fields = '', close] = UNIT_HEADER.exec(line) ?? [];
  const header = open && parseJson(fields);
  return header ? `${open}${JSON.stringify(withChange(header, change)).replaceAll('>', '\\u003e')}${close}` : line;
}

function withChange<T>(value: T, change: Change): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((part) => withChange(part, change)) as T;
  if (!isRecord(value) || 'signature' in value || 'encrypted_content' in value) return value;
  const fields = Object.entries(value).map(([key, part]) => [
    key,
    KEPT_FIELDS.test(key) ? part : withChange(part, change),
  ]);
  return Object.fromEntries(fields);
}

/** Undefined if no line changes. The others keep their bytes, whatever their encoding. */
function changeLines(file: string, change: Change): { text: Buffer; offsets: Offsets } | undefined {
  if (!existsSync(file) || fileProblem(file)) return undefined;
  const bytes = readFileSync(file);
  const pieces: Buffer[] = [];
  const shifts: { after: number; by: number }[] = [];
  let [copied, by] = [0, 0];
  for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
    end = bytes.indexOf(10, start);
    if (end < 0) end = bytes.length;
    const line = bytes.toString('utf8', start, end);
    const changed = change(line);
    if (changed === line) continue;
    pieces.push(bytes.subarray(copied, start), Buffer.from(changed));
    by += Buffer.byteLength(changed) - (end - start);
    shifts.push({ after: end, by });
    copied = end;
  }
  if (pieces.length === 0) return undefined;
  return {
    text: Buffer.concat([...pieces, bytes.subarray(copied)]),
    offsets: (offset) => offset + (shifts.findLast(({ after }) => after <= offset)?.by ?? 0),
  };
}
