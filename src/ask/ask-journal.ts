import { Journal } from '../journal/journal.js';
import type { JournalRecord, NewRecord } from '../journal/records.js';
import type { Model } from '../models/model.js';
import { digestOf } from '../system/digest.js';
import { namesIn } from '../system/read.js';
import { redact } from '../system/secrets.js';
import type { Workspace } from '../workspace/paths.js';
import { type AskEvent, type LogLine, logLinesOf } from './log.js';

/** The id of every request that has a journal. */
export function askIds(workspace: Workspace): string[] {
  return namesIn(workspace.journals).flatMap((file) => /^(ask-[\da-f]{12}-\d+)\.jsonl$/.exec(file)?.[1] ?? []);
}

/** One request's journal. Asking again goes through the same motions, and this makes the finished ones free and silent. */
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

  /** Of the calls that were made outside the board. */
  get tokens(): number {
    return this.records.reduce((sum, one) => sum + (one.type === 'model_call' ? one.input + one.output : 0), 0);
  }

  /** Journals each reply, and gives an earlier sitting's replies in place of new calls. For calls without tools. */
  remembering(model: Model): Model {
    const earlier = this.records.filter((record) => record.type === 'ask_reply');
    return {
      ...model,
      complete: async (request) => {
        const key = digestOf(JSON.stringify(request.messages));
        const index = earlier.findIndex((reply) => reply.key === key);
        const [known] = index < 0 ? [] : earlier.splice(index, 1);
        if (known) return { text: known.text, isCutOff: known.isCutOff, toolCalls: [], usage: { input: 0, output: 0 } };
        const reply = await model.complete(request);
        this.append({ type: 'ask_reply', key, text: reply.text, isCutOff: reply.isCutOff });
        // As the journal has it, so that the next prompt is the same after a restart.
        return { ...reply, text: redact(reply.text) };
      },
    };
  }

  /** The same request is a new one from here on. */
  close(): void {
    this.append({ type: 'ask_delivered' });
  }
}
