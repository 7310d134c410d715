import { dirname } from 'node:path';
import { journalOf } from '../board/events.js';
import { findProject, findSubtaskOrProject, readBoard } from '../board/lookup.js';
import { oldProjects } from '../board/old-projects.js';
import { subtasksOf } from '../board/project.js';
import { hasEnded } from '../board/state.js';
import type { Subtask } from '../board/subtask.js';
import type { Journal } from '../journal/journal.js';
import { Alarm } from '../supervisor/alarm.js';
import { supervisorLease } from '../supervisor/leases.js';
import { withLanguage } from '../system/language.js';
import { Lease } from '../system/lease.js';
import type { Workspace } from '../workspace/paths.js';
import { History } from './history.js';
import { logLines } from './log-lines.js';

/** Every journal is read this often, in case the watcher misses a change. */
const SWEEP_MS = 5000;

export interface LogEntry {
  subtask: Subtask;
  /** What tells it from the others, in a log of several. */
  tag?: string;
  /** In milliseconds since 1970. */
  at: number;
  lines: string[];
  record?: object;
}

/**
 * The log of one subtask, of a project or of all, in order of time: in words or, with `json`, as its records.
 * `follow` goes on while any of them may have more.
 */
export async function* readLogs(
  workspace: Workspace,
  { id, follow, json, skipsOld }: { id?: string; follow?: boolean; json?: boolean; skipsOld?: boolean },
): AsyncGenerator<LogEntry> {
  const readers: { subtask: Subtask; journal: Journal; history: History }[] = [];
  const byFile = new Map<string, (typeof readers)[number]>();
  const leases: Lease[] = [];
  const projects = new Set<string>();
  const namesakes = new Map<string, number>();
  const { subtask: only, project } = id === undefined ? {} : findSubtaskOrProject(workspace, id);
  const admit = (subtasks: Subtask[]): void => {
    for (const subtask of subtasks) {
      const reader = { subtask, journal: journalOf(subtask), history: new History(subtask) };
      if (byFile.has(reader.journal.file)) continue;
      readers.push(reader);
      namesakes.set(subtask.name, (namesakes.get(subtask.name) ?? 0) + 1);
      byFile.set(reader.journal.file, reader);
      leases.push(Lease.on(workspace, 'subtask', subtask.id));
      if (subtask.project && projects.size < projects.add(subtask.project).size)
        leases.unshift(supervisorLease(workspace, subtask.project));
    }
  };
  /** A plan may grow while it is followed. */
  const admitNew = (): void => {
    if (project) admit(subtasksOf(workspace, findProject(workspace, project.name)));
    if (id !== undefined) return;
    const board = readBoard(workspace);
    const old = new Set(Array.from(skipsOld ? oldProjects(board.projects) : [], ({ name }) => name));
    admit(board.subtasks.filter(({ project }) => !old.has(project ?? '')));
  };
  if (only) admit([only]);
  else admitNew();
  const tagOf = ({ id, name, project }: Subtask): string | undefined => {
    if (only) return undefined;
    return namesakes.get(name) === 1 ? name : project ? `${project}/${name}` : id;
  };
  const read = (some: typeof readers): LogEntry[] => {
    const entries: LogEntry[] = [];
    for (const { subtask, journal, history } of some)
      for (const entry of journal.readEntries()) {
        const [effect, at] = [history.add(entry), Date.parse(entry.record.at)];
        const lines = json ? [] : withLanguage(subtask.language, () => logLines(entry, effect, history));
        if (json || lines.length > 0)
          entries.push({ subtask, tag: tagOf(subtask), at, lines, record: json ? entry.record : undefined });
      }
    return entries.sort((a, b) => a.at - b.at);
  };
  const isOver = (): boolean => only !== undefined && readers.every(({ history }) => hasEnded(history.progress.state));

  const alarm = follow ? new Alarm(workspace) : undefined;
  try {
    let changed = new Set<string>();
    for (let sweepAt = 0; alarm && !isOver() && leases.some((lease) => lease.liveOwner()); ) {
      const isSweep = performance.now() >= sweepAt;
      if (isSweep) sweepAt = performance.now() + SWEEP_MS;
      if (isSweep || [...changed].some((file) => dirname(file) === workspace.projects)) admitNew();
      yield* read(isSweep ? readers : [...changed].flatMap((file) => byFile.get(file) ?? []));
      changed = await alarm.wait();
    }
  } finally {
    alarm?.close();
  }
  if (follow) admitNew();
  yield* read(readers);
}
