import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { digestOf } from '../../system/digest.js';
import { messageOf } from '../../system/errors.js';
import { currentLanguage } from '../../system/language.js';
import { PACKAGE_ROOT } from '../../system/package-root.js';
import type { Language } from '../../system/text.js';
import type { LiveBoard, LiveProject } from '../../views/live-board.js';
import type { Workspace } from '../../workspace/paths.js';
import { resultOf, type ThreadReply } from '../thread-reply.js';
import type { AnswerReplies } from './protocol.js';
import type { AnswerCall, AnswerOperations } from './thread.js';

const MOST_KEPT = 3;
const IDLE_MS = 10 * 60_000;
/** While a project runs, its data is read again after a pause of so many times the last reading's length. */
const PAUSE_FACTOR = 3;

type Name = keyof AnswerOperations;
type Arguments<One extends Name> = Parameters<AnswerOperations[One]> extends [unknown, ...infer Rest] ? Rest : never;
type Result<One extends Name> = Awaited<ReturnType<AnswerOperations[One]>>;

/** Keeps the results that are being looked at, each in a thread, so that a click neither reads the data nor holds up the server. */
export class AnswerThreads {
  /** The least recently used first. */
  private readonly threads = new Map<string, AnswerThread>();

  constructor(private readonly board: LiveBoard) {}

  /** The only call that takes up the new data of a running project. The others stay with what is on the page. */
  async answer(project: string, language: Language): Promise<AnswerReplies['answer']> {
    const group = this.board.group(project);
    const { data: before, restsUntil } = this.threadOf(group);
    if (group.isSupervised && before !== dataVersion(group)) await sleep(Math.max(0, restsUntil - performance.now()));
    const [thread, data, startedAt] = [this.threadOf(group), dataVersion(group), performance.now()];
    const version = digestOf(data + group.editStamp);
    thread.data = data;
    const page = await this.call(project, 'answerPage', language);
    if (data !== before) thread.restsUntil = performance.now() + PAUSE_FACTOR * (performance.now() - startedAt);
    return { ...page, version };
  }

  async call<One extends Name>(project: string, name: One, ...args: Arguments<One>): Promise<Result<One>> {
    const group = this.board.group(project);
    const thread = this.threadOf(group);
    if (!group.isSupervised || !thread.data || name === 'tableFile') thread.data = dataVersion(group);
    return resultOf(
      await thread.ask({ name, args, version: { data: thread.data, edits: group.editStamp } }),
    ) as Result<One>;
  }

  private threadOf({ name }: LiveProject): AnswerThread {
    const known = this.threads.get(name);
    const thread = known && !known.hasEnded ? known : new AnswerThread(this.board.workspace, name);
    this.threads.delete(name);
    for (const [other, old] of this.threads)
      if (this.threads.size >= MOST_KEPT && old.endIfIdle()) this.threads.delete(other);
    this.threads.set(name, thread);
    return thread;
  }
}

function dataVersion({ project, members }: LiveProject): string {
  const subtasks = members.map(({ stamps, view }) => [stamps.data, view.state, view.gaps.length, view.skipped.length]);
  return digestOf(JSON.stringify([project?.created_at, project?.last_report?.synthesis, subtasks]));
}

class AnswerThread {
  data = '';
  restsUntil = 0;
  hasEnded = false;
  private readonly worker: Worker;
  private readonly waiting = new Map<number, (reply: ThreadReply) => void>();
  private readonly idle = setTimeout(() => this.endIfIdle(), IDLE_MS).unref();
  private calls = 0;

  constructor(workspace: Workspace, project: string) {
    this.worker = new Worker(join(PACKAGE_ROOT, 'dist/web/answer-thread.js'), { workerData: { workspace, project } });
    this.worker.on('message', ({ id, reply }: { id: number; reply: ThreadReply }) => this.settle(id, reply));
    // Such as running out of memory. The next call starts another.
    this.worker.on('error', (error) => {
      this.hasEnded = true;
      for (const id of this.waiting.keys()) this.settle(id, { error: messageOf(error), isInput: false });
    });
  }

  ask(call: Omit<AnswerCall, 'id' | 'language'>): Promise<ThreadReply> {
    const id = this.calls++;
    this.worker.postMessage({ ...call, id, language: currentLanguage() });
    return new Promise((resolve) => this.waiting.set(id, resolve));
  }

  endIfIdle(): boolean {
    if (this.waiting.size > 0) return false;
    this.hasEnded = true;
    void this.worker.terminate();
    return true;
  }

  private settle(id: number, reply: ThreadReply): void {
    this.waiting.get(id)?.(reply);
    this.waiting.delete(id);
    this.idle.refresh();
  }
}
