import { setTimeout as sleep } from 'node:timers/promises';
import { journalOf } from '../board/line-events.js';
import { findSubtask, readBoard } from '../board/lookup.js';
import type { JournalRecord } from '../journal/journal.js';
import { supervisorLease } from '../supervisor/leases.js';
import { Lease } from '../workspace/lease.js';
import type { Workspace } from '../workspace/paths.js';
import { clip, oneLine } from '../workspace/text.js';

const POLL_MS = 200;
/** Digests and bookkeeping, which `--json` still has. */
const UNTOLD = new Set([
  'at',
  'type',
  'run',
  'progress',
  'scope',
  'digest',
  'plan',
  'claim',
  'data_bytes',
  'refusals',
  'feedback',
  'callKey',
  'resultKey',
  'replyOf',
  'isStructured',
  'revision',
  'clock_ms',
  'status_digest',
  'checkpoint',
]);

/** The journal records of one subtask or of all, in order of time, each with a readable line. */
export async function* tellStory(
  workspace: Workspace,
  { id, follow }: { id?: string; follow?: boolean },
): AsyncGenerator<{ record: JournalRecord; text: string }> {
  const subtasks = id === undefined ? readBoard(workspace).subtasks : [findSubtask(workspace, id)];
  const journals = subtasks.map((subtask) => ({ subtask, journal: journalOf(subtask) }));
  const projects = new Set(subtasks.flatMap(({ project }) => project ?? []));
  const leases = [
    ...[...projects].map((project) => supervisorLease(workspace, project)),
    ...subtasks.map((one) => Lease.on(workspace, 'subtask', one.id)),
  ];
  for (;;) {
    const goesOn = follow && leases.some((lease) => lease.liveOwner());
    const fresh = journals.flatMap(({ subtask, journal }) =>
      [...journal.readNew()].map((record) => ({ subtask, record })),
    );
    for (const { subtask, record } of fresh.sort((a, b) => a.record.at.localeCompare(b.record.at))) {
      const who = id === undefined ? ` ${subtask.id}` : '';
      yield {
        record: { ...record, subtask: subtask.id },
        text: `${new Date(record.at).toLocaleString('sv-SE')}${who} ${describe(record)}`,
      };
    }
    if (!goesOn) return;
    await sleep(POLL_MS);
  }
}

function describe(record: JournalRecord): string {
  const fields = Object.entries(record)
    .filter(([name, value]) => !UNTOLD.has(name) && value !== '')
    .map(([name, value]) => `${name}=${clip(oneLine(typeof value === 'string' ? value : JSON.stringify(value)), 400)}`);
  return `${record.type.replaceAll('_', ' ')}${fields.length > 0 ? `: ${fields.join('  ')}` : ''}`;
}
