import { journalOf } from '../board/events.js';
import type { Project } from '../board/project.js';
import type { BoardFiles, Subtask } from '../board/subtask.js';
import { TrackedSubtask } from '../board/tracked-subtask.js';
import { type SubtaskView, viewIn } from '../board/view.js';
import { sizeOf, stampOf } from '../system/read.js';
import { History } from './history.js';

/** Each changes whenever its file does. */
export type Stamps = Record<keyof BoardFiles | 'journal', string>;

/** One subtask of a `LiveBoard`. */
export class LiveSubtask {
  view: SubtaskView;
  stamps: Stamps;
  history: History;
  private tracked: TrackedSubtask;
  private readonly journalFile: string;
  private journalBytes: number;

  constructor(
    public subtask: Subtask,
    private project?: Project,
  ) {
    this.journalFile = journalOf(subtask).file;
    this.stamps = this.readStamps();
    this.journalBytes = sizeOf(this.journalFile);
    this.history = new History(subtask);
    this.tracked = new TrackedSubtask(subtask, this.history);
    this.view = this.readView();
  }

  /** Switches to the current version of the project file. */
  follow(subtask: Subtask, project: Project | undefined): this {
    this.subtask = this.tracked.subtask = subtask;
    this.project = project;
    this.view = this.readView();
    return this;
  }

  /** It has a hop open, or one of these files is its own. */
  mayHaveChanged(changed: Set<string>): boolean {
    if (this.tracked.progress.open) return true;
    return (
      changed.size > 0 && [this.journalFile, ...Object.values(this.subtask.files)].some((file) => changed.has(file))
    );
  }

  /** True if anything changed. A subagent can die, or fall silent, without touching a file. */
  refresh(): boolean {
    const stamps = this.readStamps();
    const isTouched = Object.values(stamps).join() !== Object.values(this.stamps).join();
    if (!isTouched && !this.tracked.progress.open) return false;
    const bytes = sizeOf(this.journalFile);
    if (bytes < this.journalBytes) {
      this.history = new History(this.subtask);
      this.tracked = new TrackedSubtask(this.subtask, this.history);
    } else this.tracked.refresh();
    const before = this.view;
    Object.assign(this, { stamps, journalBytes: bytes, view: this.readView() });
    return isTouched || this.view.state !== before.state || this.view.silent_seconds !== before.silent_seconds;
  }

  /** Its time has that of the running hop too, which the journal adds only at the hop's end. */
  private readView(): SubtaskView {
    const view = viewIn(this.project, this.tracked);
    const { open } = this.tracked.progress;
    if (open && !open.isQueued && view.state === 'running')
      view.spent.seconds += Math.max(0, Date.now() - open.startedAt) / 1000;
    return view;
  }

  private readStamps(): Stamps {
    const { task, status, data } = this.subtask.files;
    return { task: stampOf(task), status: stampOf(status), data: stampOf(data), journal: stampOf(this.journalFile) };
  }
}
