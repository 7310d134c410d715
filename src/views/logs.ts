import { journalOf } from '../board/events.js';
import { findSubtask, readBoard } from '../board/lookup.js';
import { hasEnded } from '../board/state.js';
import type { Subtask } from '../board/subtask.js';
import type { JournalRecord } from '../journal/records.js';
import { Alarm } from '../supervisor/alarm.js';
import { supervisorLease } from '../supervisor/leases.js';
import { Lease } from '../system/lease.js';
import type { Workspace } from '../workspace/paths.js';
import { Story } from './story.js';

/** A process dies without telling us. */
const TICK_MS = 500;
/** Every journal is read this often, in case the watcher is deaf. */
const SWEEP_MS = 5000;

export interface Told {
  subtask: Subtask;
  record: JournalRecord;
  /** None for a record that is only bookkeeping. */
  lines: string[];
}

/** The journal records of one subtask or of all, in order of time. `follow` goes on while any of them may have more. */
export async function* tellStory(
  workspace: Workspace,
  { id, follow }: { id?: string; follow?: boolean },
): AsyncGenerator<Told> {
  const subtasks = id === undefined ? readBoard(workspace).subtasks : [findSubtask(workspace, id)];
  const tellers = subtasks.map((subtask) => ({ subtask, journal: journalOf(subtask), story: new Story() }));
  const byFile = new Map(tellers.map((teller) => [teller.journal.file, teller]));
  const leases = [
    ...[...new Set(subtasks.flatMap(({ project }) => project ?? []))].map((name) => supervisorLease(workspace, name)),
    ...subtasks.map((one) => Lease.on(workspace, 'subtask', one.id)),
  ];
  const read = (some: typeof tellers): Told[] =>
    some
      .flatMap(({ subtask, journal, story }) =>
        Array.from(journal.readNew(), (record) => ({ subtask, record, lines: story.tell(record) })),
      )
      .sort((a, b) => Date.parse(a.record.at) - Date.parse(b.record.at));
  const isOver = (): boolean => id !== undefined && tellers.every(({ story }) => hasEnded(story.progress.state));

  const alarm = follow ? new Alarm(workspace) : undefined;
  try {
    let changed = new Set<string>();
    for (let sweepAt = 0; alarm && !isOver() && leases.some((lease) => lease.liveOwner()); ) {
      const isSweep = performance.now() >= sweepAt;
      if (isSweep) sweepAt = performance.now() + SWEEP_MS;
      yield* read(isSweep ? tellers : [...changed].flatMap((file) => byFile.get(file) ?? []));
      changed = await alarm.wait(Date.now() + TICK_MS);
    }
  } finally {
    await alarm?.close();
  }
  yield* read(tellers);
}
