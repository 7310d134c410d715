import { journalOf } from '../board/events.js';
import type { Subtask } from '../board/subtask.js';
import { openRunLog, type RunLog } from '../engine/run-log.js';
import type { Journal } from '../journal/journal.js';
import type { JournalRecord } from '../journal/records.js';
import type { AgentReturn } from './board-tools.js';
import { wasCutOff } from './units/unit-files.js';

/** What earlier hops left in the journal for this one, read once. */
export class HopHistory {
  /** What the agent said on finishing each unit of this attempt, by run. */
  readonly done = new Map<string, AgentReturn>();
  /** The part size that the server turned out to take. */
  partSize: { tokens: number; window: number } | undefined;
  /** An agent's `return_tag` call that ended, in a hop that was killed before it could write the Return. */
  unreturned: (AgentReturn & { run: string }) | undefined;
  /** The message of each run that failed on a cut-off reply, until a person retries. */
  readonly cutOff = new Map<string, string>();
  /** Other runs came after these, and a retry is meant for them too. */
  private readonly retriedCutOffs = new Set<string>();
  private stopping: (AgentReturn & { run: string }) | undefined;
  private readonly journal: Journal;
  private readonly notes: string[] = [];
  private readonly runs = new Map<string, JournalRecord[]>();
  /** A person's acts since a run last did anything, which are meant for that run. */
  private since: { run?: string; answer?: string; wasRetried?: boolean } = {};

  constructor(
    subtask: Subtask,
    private readonly attempt: number,
  ) {
    this.journal = journalOf(subtask);
    for (const record of this.journal.readNew()) this.read(record);
  }

  openRun(runId: string): { log: RunLog; answer?: string; acceptEdits?: boolean } {
    const log = openRunLog(this.journal, runId, this.runs.get(runId) ?? []);
    const { answer, wasRetried } = runId === this.since.run ? this.since : {};
    return { log, answer, acceptEdits: wasRetried || this.retriedCutOffs.has(runId) };
  }

  /** Unlike the rest, a note may come while the hop runs. */
  notesSoFar(): string[] {
    for (const record of this.journal.readNew()) this.readNote(record);
    return this.notes;
  }

  recordDone(run: string, said: AgentReturn): void {
    this.journal.append({ type: 'unit_done', run, attempt: this.attempt, ...said });
    this.done.set(run, said);
  }

  recordStop(run: string, said: AgentReturn): void {
    this.journal.append({ type: 'unit_stopped', run, ...said });
  }

  recordPartSize(size: { tokens: number; window: number }): void {
    this.journal.append({ type: 'part_size', ...size });
    this.partSize = size;
  }

  private readNote(record: JournalRecord): void {
    if (record.type === 'steered') this.notes.push(record.text);
  }

  private readCutOff(record: JournalRecord): void {
    if (record.type === 'retried') {
      for (const run of this.cutOff.keys()) this.retriedCutOffs.add(run);
      this.cutOff.clear();
    }
    if (!record.run) return;
    this.retriedCutOffs.delete(record.run);
    if (record.type === 'run_failed' && wasCutOff(record.error)) this.cutOff.set(record.run, record.error.message);
  }

  private read(record: JournalRecord): void {
    this.readNote(record);
    this.readCutOff(record);
    if (record.run) {
      if (!this.runs.get(record.run)?.push(record)) this.runs.set(record.run, [record]);
      this.since = { run: record.run };
    }
    if (record.type === 'retried') this.since.wasRetried = true;
    if (record.type === 'answered') this.since.answer = record.text;
    if (record.type === 'unit_stopped') this.stopping = record;
    if (record.type === 'agent_tool' && record.outcome === 'returned') this.unreturned = this.stopping;
    if (record.type === 'return') this.unreturned = this.stopping = undefined;
    if (record.type === 'part_size') this.partSize = record;
    if (record.type === 'unit_done' && record.attempt === this.attempt) this.done.set(record.run, record);
  }
}
