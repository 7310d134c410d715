import { journalOf } from '../board/events.js';
import { findSubtask, readBoard } from '../board/lookup.js';
import { hasEnded } from '../board/state.js';
import type { Subtask } from '../board/subtask.js';
import { Alarm } from '../supervisor/alarm.js';
import { supervisorLease } from '../supervisor/leases.js';
import { Lease } from '../system/lease.js';
import type { Workspace } from '../workspace/paths.js';
import { History } from './history.js';
import { logLines } from './log-lines.js';

/** Every journal is read this often, in case the watcher misses a change. */
const SWEEP_MS = 5000;

export interface LogEntry {
  subtask: Subtask;
  /** In milliseconds since 1970. */
  at: number;
  lines: string[];
  record?: object;
}

/**
 * The log of one subtask or of all, in order of time: in words or, with `json`, as its records.
 * `follow` goes on while any of them may have more.
 */
export async function* readLogs(
  workspace: Workspace,
  { id, follow, json }: { id?: string; follow?: boolean; json?: boolean },
): AsyncGenerator<LogEntry> {
  const subtasks = id === undefined ? readBoard(workspace).subtasks : [findSubtask(workspace, id)];
  const readers = subtasks.map((subtask) => ({ subtask, journal: journalOf(subtask), history: new History(subtask) }));
  const byFile = new Map(readers.map((reader) => [reader.journal.file, reader]));
  const leases = [
    ...[...new Set(subtasks.flatMap(({ project }) => project ?? []))].map((name) => supervisorLease(workspace, name)),
    ...subtasks.map((one) => Lease.on(workspace, 'subtask', one.id)),
  ];
  const read = (some: typeof readers): LogEntry[] => {
    const entries: LogEntry[] = [];
    for (const { subtask, journal, history } of some)
      for (const entry of journal.readEntries()) {
        const [effect, at] = [history.add(entry), Date.parse(entry.record.at)];
        const lines = json ? [] : logLines(entry, effect, history);
        if (json || lines.length > 0) entries.push({ subtask, at, lines, record: json ? entry.record : undefined });
      }
    return entries.sort((a, b) => a.at - b.at);
  };
  const isOver = (): boolean => id !== undefined && readers.every(({ history }) => hasEnded(history.progress.state));

  const alarm = follow ? new Alarm(workspace) : undefined;
  try {
    let changed = new Set<string>();
    for (let sweepAt = 0; alarm && !isOver() && leases.some((lease) => lease.liveOwner()); ) {
      const isSweep = performance.now() >= sweepAt;
      if (isSweep) sweepAt = performance.now() + SWEEP_MS;
      yield* read(isSweep ? readers : [...changed].flatMap((file) => byFile.get(file) ?? []));
      changed = await alarm.wait();
    }
  } finally {
    alarm?.close();
  }
  yield* read(readers);
}
