import { journalOf } from '../board/events.js';
import type { Subtask } from '../board/subtask.js';
import { consentIn } from '../engine/confirmation.js';
import { openRunLog, type RunLog } from '../engine/run-log.js';
import { CONFIRMATION } from '../engine/run-state.js';
import type { Journal } from '../journal/journal.js';
import type { JournalRecord, NewRecord } from '../journal/records.js';
import { redact } from '../system/secrets.js';
import type { AgentReturn } from './board-tools.js';

type UnitFailed = Omit<NewRecord<'unit_failed'>, 'type'>;
type Split = Omit<NewRecord<'part_split'>, 'type'>;

interface SourceFailures {
  count: number;
  /** Of the run that failed last. */
  tries: number;
  /** It, or a part of it, has been given up before. */
  wasGap: boolean;
  /** The rows that have. */
  rows?: Set<number>;
}

/** What a hop's units need from the subtask's journal, and what they add to it. */
export class HopHistory {
  /** What the agent said on finishing each unit of this attempt, by run. */
  readonly done = new Map<string, AgentReturn>();
  /** By run, the `return_tag` calls that no Return has passed on: their hop was killed, or ended for another run. */
  readonly unreturned = new Map<string, AgentReturn>();
  /** The part size that the server turned out to take. */
  partSize: { tokens: number; window: number } | undefined;
  private readonly journal: Journal;
  private readonly notes: string[] = [];
  private readonly skipped = new Set<string>();
  /** By recipe. */
  private readonly splits = new Map<string, Split[]>();
  /** The runs whose results are not in the data file. `answer` and `acceptEdits` are a person's since its last record. */
  private readonly runs = new Map<string, { records: JournalRecord[]; answer?: string; acceptEdits?: boolean }>();
  /** The run that the last hop stopped for. */
  private lastRun = '';
  /** The runs that wait for a person to agree that the skill may start. One answer holds for them all. */
  private readonly unconfirmed = new Set<string>();
  private consent: boolean | undefined;
  private readonly stopping = new Map<string, AgentReturn>();
  /** By run, its last failure since it made progress or a person retried. */
  private readonly failedRuns = new Map<string, UnitFailed>();
  private readonly failedSources = new Map<string, SourceFailures>();
  /** By a piece's first run: how many of its replies were refused and, until a person retries, why the last was. */
  private readonly refusals = new Map<string, { count: number; reason?: string }>();
  private readonly splitBatches = new Set<string>();
  /** The sources that could not be read, with the reason that was recorded since the last retry. */
  private readonly unreadable = new Map<string, string | undefined>();

  /** Why each picture could not be read, since the last retry. */
  readonly pictureProblems = new Map<string, string>();
  private readonly notices = new Map<string, string>();

  /** `append` writes a run's records. */
  constructor(
    subtask: Subtask,
    private readonly given: { attempt: number; committed: ReadonlySet<string>; append: Journal['append'] },
  ) {
    this.journal = journalOf(subtask);
    for (const record of this.journal.readNew()) this.read(record);
  }

  openRun(run: string): { log: RunLog; answer?: string; acceptEdits?: boolean; consent?: boolean } {
    const { records = [], ...acts } = this.runs.get(run) ?? {};
    const append = (added: NewRecord | NewRecord[]): void => {
      this.given.append(added);
      if ([added].flat().some(({ progress }) => progress)) this.failedRuns.delete(run);
    };
    const log = openRunLog({ append }, run, records);
    this.runs.set(run, { records: log.history as JournalRecord[] });
    return { log, ...acts, consent: this.consent };
  }

  closeRun(run: string): void {
    this.runs.delete(run);
  }

  /** Unlike the rest, notes and skips may come while the hop runs. */
  catchUp(): void {
    for (const record of this.journal.readNewOf('steered', 'skipped')) this.read(record);
  }

  notesSoFar(): string[] {
    this.catchUp();
    return this.notes;
  }

  isSkipped(source: string): boolean {
    return this.skipped.size > 0 && this.skipped.has(redact(source));
  }

  /** The smallest split that holds this offset. */
  splitAt(recipe: string, offset: number): Split | undefined {
    return this.splits.get(recipe)?.findLast(({ from, to }) => from <= offset && offset < to);
  }

  get hasFailures(): boolean {
    return this.failedSources.size > 0;
  }

  failuresOf(source: string): SourceFailures {
    return this.failedSources.get(redact(source)) ?? { count: 0, tries: 0, wasGap: false };
  }

  /** Whether the source, or this row of it, has been given up before. */
  wasGap(source: string, row?: number): boolean {
    if (!this.hasFailures) return false;
    const { wasGap, rows } = this.failuresOf(source);
    return row === undefined ? wasGap : Boolean(rows?.has(row));
  }

  refusalOf(firstRun: string): { count: number; reason?: string } {
    return this.refusals.get(firstRun) ?? { count: 0 };
  }

  isSplit(firstRun: string): boolean {
    return this.splitBatches.has(firstRun);
  }

  hasFailed(firstRun: string): boolean {
    return this.isSplit(firstRun) || this.failedRuns.has(firstRun);
  }

  triesOf(run: string): number {
    return this.failedRuns.get(run)?.tries ?? 0;
  }

  /** Why the run was given up, until a person retries. */
  gapOf(run: string): string | undefined {
    const failed = this.failedRuns.get(run);
    return failed?.is_final ? failed.reason : undefined;
  }

  recordFailure(failed: UnitFailed): void {
    this.given.append({ type: 'unit_failed', ...failed });
    this.readFailure({ ...failed, source: redact(failed.source) });
  }

  recordRefusal(firstRun: string, reason: string): void {
    this.given.append({ type: 'reply_refused', run_id: firstRun, reason });
    this.readRefusal(firstRun, redact(reason));
  }

  recordBatchSplit(firstRun: string): void {
    this.given.append({ type: 'batch_split', run_id: firstRun });
    this.splitBatches.add(firstRun);
  }

  recordUnreadable(source: string, reason: string): void {
    if (this.unreadable.get(redact(source)) !== redact(reason))
      this.recordFailure({ source, reason, tries: 1, is_final: true });
  }

  recordRead(source: string): void {
    if (this.unreadable.size > 0 && this.unreadable.delete(redact(source)))
      this.given.append({ type: 'source_recovered', source });
  }

  recordRecovered(source: string): void {
    if (this.hasFailures && this.failedSources.delete(redact(source)))
      this.given.append({ type: 'source_recovered', source });
  }

  /** Reading a long scan is progress, though no unit is finished yet. */
  recordPicture(read: Omit<NewRecord<'picture_read'>, 'type'>): void {
    this.journal.append({ type: 'picture_read', ...read, progress: read.problem === undefined }, { sync: false });
    if (read.problem) this.pictureProblems.set(read.picture, read.problem);
  }

  recordNotices(source: string, notices: string[] = []): void {
    if ((this.notices.get(redact(source)) ?? '') !== notices.join())
      this.given.append({ type: 'source_noted', source, notices });
  }

  recordDone(run: string, said: AgentReturn): void {
    this.journal.append({ type: 'unit_done', run, attempt: this.given.attempt, ...said });
    this.done.set(run, said);
  }

  recordStop(run: string, said: AgentReturn): void {
    this.journal.append({ type: 'unit_stopped', run, ...said });
  }

  /** Says which run the hop ends for, since others may have written after it. A person's answer goes to this one. */
  recordWaiting(run: string, source: string | undefined): void {
    this.journal.append({ type: 'unit_waiting', run, source }, { sync: false });
  }

  recordPartSize(size: { tokens: number; window: number }): void {
    this.journal.append({ type: 'part_size', ...size });
    this.partSize = size;
  }

  recordSplit(split: Split): void {
    this.journal.append({ type: 'part_split', ...split });
    this.readSplit(split);
  }

  private read(record: JournalRecord): void {
    if (record.run) this.readOfRun(record.run, record);
    switch (record.type) {
      case 'steered':
        this.notes.push(record.text);
        return;
      case 'skipped':
        this.skipped.add(record.source);
        return;
      case 'outdated':
        for (const source of record.sources ?? [])
          for (const known of [this.skipped, this.failedSources]) known.delete(source);
        return;
      case 'picture_read':
        if (record.problem) this.pictureProblems.set(record.picture, record.problem);
        return;
      case 'source_noted':
        this.notices.set(record.source, record.notices.join());
        return;
      case 'answered':
        Object.assign(this.runs.get(this.lastRun) ?? {}, { answer: record.text });
        if (this.consent === false || this.unconfirmed.has(this.lastRun)) this.consent = consentIn(record.text);
        return;
      case 'retried':
        for (const run of this.runs.values()) run.acceptEdits = true;
        if (record.is_automatic) return;
        this.consent ||= undefined;
        for (const failures of this.failedSources.values()) failures.tries = 0;
        for (const refusal of this.refusals.values()) refusal.reason = undefined;
        for (const known of [this.failedRuns, this.unreturned, this.pictureProblems]) known.clear();
        for (const source of this.unreadable.keys()) this.unreadable.set(source, undefined);
        return;
      case 'return':
        // Any Return hands over to a new hop, but it shows a person only one run's words.
        for (const [run, { tag }] of this.unreturned)
          if (run === this.lastRun || tag === 'autopilot') this.unreturned.delete(run);
        this.stopping.clear();
        return;
      case 'unit_failed':
        this.readFailure(record);
        return;
      case 'source_recovered':
        this.unreadable.delete(record.source);
        this.failedSources.delete(record.source);
        return;
      case 'reply_refused':
        this.readRefusal(record.run_id, record.reason);
        return;
      case 'batch_split':
        this.splitBatches.add(record.run_id);
        return;
      case 'part_split':
        this.readSplit(record);
        return;
      case 'part_size':
        this.partSize = record;
    }
  }

  private readOfRun(run: string, record: JournalRecord): void {
    this.lastRun = run;
    if (record.type === 'run_paused' && record.step === CONFIRMATION) this.unconfirmed.add(run);
    else if (record.type !== 'unit_waiting') this.unconfirmed.delete(run);
    if (record.type === 'unit_done' && record.attempt === this.given.attempt) this.done.set(run, record);
    if (record.type === 'unit_waiting' || this.given.committed.has(run)) return;
    const records = this.runs.get(run)?.records ?? [];
    records.push(record);
    this.runs.set(run, { records });
    if (record.progress) this.failedRuns.delete(run);
    if (record.type === 'unit_stopped') this.stopping.set(run, record);
    const said = record.type === 'agent_tool' && record.outcome === 'returned' && this.stopping.get(run);
    if (said) this.unreturned.set(run, said);
  }

  private readFailure(failed: UnitFailed): void {
    const { source, run_id: run, reason, tries, row } = failed;
    if (run === undefined) return void this.unreadable.set(source, reason);
    this.failedRuns.set(run, failed);
    const { count, wasGap, rows = new Set() } = this.failuresOf(source);
    const isGap = failed.is_final;
    if (isGap && row !== undefined) rows.add(row);
    this.failedSources.set(source, { count: count + 1, tries: isGap ? 0 : tries, wasGap: wasGap || isGap, rows });
  }

  private readRefusal(firstRun: string, reason: string): void {
    this.refusals.set(firstRun, { count: this.refusalOf(firstRun).count + 1, reason });
  }

  private readSplit(split: Split): void {
    const splits = this.splits.get(split.recipe) ?? [];
    splits.push(split);
    this.splits.set(split.recipe, splits);
  }
}
