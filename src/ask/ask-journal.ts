import { addCall, NOTHING_SPENT, type Spent } from '../board/budget.js';
import { Journal } from '../journal/journal.js';
import type { JournalRecord, NewRecord } from '../journal/records.js';
import type { ReplyMemory } from '../models/managed.js';
import type { ModelRequest } from '../models/model.js';
import { digestOf } from '../system/digest.js';
import { namesIn } from '../system/read.js';
import { redact } from '../system/secrets.js';
import type { Workspace } from '../workspace/paths.js';
import { type AskEvent, type LogLine, logLinesOf } from './log.js';

/** The id of every request that has a journal. */
export function askIds(workspace: Workspace): string[] {
  return namesIn(workspace.journals).flatMap((file) => /^(ask-[\da-f]{12}-\d+)\.jsonl$/.exec(file)?.[1] ?? []);
}

/** One request's journal. A resumed request reruns its code, and this replays the finished calls and log events. */
export class AskJournal {
  readonly records: JournalRecord[];
  private readonly journal: Journal;
  private readonly logged: Set<string>;

  /** The latest journal of this request or, if that one's answer was delivered, a new one. */
  static open(workspace: Workspace, digest: string, onLog?: (line: LogLine) => void): AskJournal {
    const stem = `ask-${digest.slice(0, 12)}-`;
    const own = askIds(workspace).filter((id) => id.startsWith(stem));
    const last = own.reduce((highest, id) => Math.max(highest, Number(id.slice(stem.length))), 1);
    const latest = new AskJournal(workspace, stem + last, onLog);
    const isClosed = latest.records.some(({ type }) => type === 'ask_delivered');
    return isClosed ? new AskJournal(workspace, stem + (last + 1), onLog) : latest;
  }

  private constructor(
    workspace: Workspace,
    readonly id: string,
    private readonly onLog?: (line: LogLine) => void,
  ) {
    this.journal = new Journal(workspace, id);
    this.records = [...this.journal.readNew()];
    this.logged = new Set(logLinesOf(this.records).map(({ event, details }) => JSON.stringify([event, details])));
  }

  append(records: NewRecord | NewRecord[]): void {
    this.journal.append(records);
    for (const written of this.journal.readNew()) {
      this.records.push(written);
      for (const line of logLinesOf([written])) this.onLog?.(line);
    }
  }

  log(event: AskEvent, details: LogLine['details']): void {
    this.append({ type: 'ask_event', event, details });
  }

  /** For what happens once in a request, however often it is resumed. */
  logOnce(event: AskEvent, details: LogLine['details']): void {
    const key = redact(JSON.stringify([event, details]));
    if (!this.logged.has(key)) this.log(event, details);
    this.logged.add(key);
  }

  /** By the calls made outside the board. */
  get spent(): Spent {
    const spent = { ...NOTHING_SPENT };
    for (const record of this.records) if (record.type === 'model_call') addCall(spent, record);
    return spent;
  }

  /** Journals each reply. On resuming, each journalled reply replaces one call. */
  replies(): ReplyMemory {
    const earlier = this.records.filter((record) => record.type === 'ask_reply');
    const keyOf = ({ messages }: ModelRequest): string => digestOf(JSON.stringify(messages));
    return {
      recall(request) {
        const key = keyOf(request);
        const index = earlier.findIndex((reply) => reply.key === key);
        return index < 0 ? undefined : earlier.splice(index, 1)[0];
      },
      keep: (request, { text, isCutOff }) => this.append({ type: 'ask_reply', key: keyOf(request), text, isCutOff }),
    };
  }

  /** After this, the same request starts a new journal. */
  close(): void {
    this.append({ type: 'ask_delivered' });
  }
}
