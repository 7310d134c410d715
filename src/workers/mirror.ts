import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { journalOf } from '../board/events.js';
import { PROJECT_VERSION, type Project, projectFile, subtaskOf } from '../board/project.js';
import { markOf } from '../board/state.js';
import { renderStatus } from '../board/status-text.js';
import type { PlannedSubtask } from '../board/subtask.js';
import { renderTaskFile } from '../board/task-file.js';
import { digestOf } from '../system/digest.js';
import { redact } from '../system/secrets.js';
import { type Workspace, workspaceAt } from '../workspace/paths.js';
import { placeFile, placeNow } from '../workspace/place.js';
import type { Settings } from '../workspace/settings.js';
import type { QueuedHop } from './messages.js';
import { copyOf, modeOf, placeOf } from './places.js';

/**
 * A temporary board with one subtask, built from a job, on which an ordinary hop runs. Files keep their original paths,
 * below `board` or `files`, so that a user's file cannot overwrite the settings or the skills.
 */
export class Mirror {
  readonly subtask: PlannedSubtask;
  /** Where the user's files are. */
  readonly files: string;
  private readonly board: string;

  constructor(
    folder: string,
    private readonly job: QueuedHop,
    { runsCommands }: { runsCommands: boolean },
  ) {
    this.files = join(folder, 'files');
    this.board = join(folder, 'board');
    const { plan, project } = job;
    const workspace = workspaceAt(join(this.board, job.workspace));
    const cwd = resolve('/', plan.cwd);
    this.subtask = subtaskOf(workspace, project, {
      ...plan,
      // The real board charges the parents' budgets.
      parents: [],
      cwd: runsCommands && existsSync(cwd) ? cwd : join(this.files, cwd),
      // A skill's units are known by their sources' paths, which must be the same on every machine.
      sources: plan.command
        ? plan.sources.map((source) => ({ ...source, location: copyOf(source.location, this.files) }))
        : plan.sources,
    });
  }

  /** Nothing is synced: the board has all of it. */
  layOut(contents: (index: number) => Buffer, own: { workspace: Workspace; settings: Settings }): void {
    const { job, subtask } = this;
    const { workspace, plan, files } = subtask;
    mkdirSync(plan.cwd, { recursive: true });
    write(files.data, '');
    for (const [index, file] of job.files.entries()) {
      const root = file.of ? placeOf({ workspace, id: file.of.id }, file.of.place) : this.files;
      write(join(root, file.path), contents(index), modeOf(file));
    }
    const task = renderTaskFile(subtask, job.position);
    plan.task_digest = digestOf(task);
    write(files.task, task);
    write(files.status, renderStatus(subtask, { ...job.checkpoint, mark: markOf('running', subtask.language) }));
    write(journalOf(subtask).file, job.journal.map((record) => `${this.fromBoard(record)}\n`).join(''));
    write(projectFile(workspace, subtask.project), JSON.stringify(this.project()));
    write(placeFile(workspace), JSON.stringify(placeNow(workspace)));
    const { skill_dirs, prices } = own.settings;
    const settings = { skill_dirs: [own.workspace.skills, ...skill_dirs], prices: { ...prices, ...job.prices } };
    write(workspace.settingsFile, JSON.stringify({ ...own.settings, ...settings }));
  }

  /** Restores the board's paths, and redacts this machine's keys. */
  forBoard<T>(value: T): T {
    const clean = (text: string): string => redact(text).replaceAll(this.files, '').replaceAll(this.board, '');
    return JSON.parse(withStrings(value, clean));
  }

  /** Rewrites output and scratch paths for the mirror, since the model's history may name files there. */
  private fromBoard(record: object): string {
    const { outputs, run } = workspaceAt(this.job.workspace);
    return withStrings(record, (text) =>
      [outputs, run].reduce((moved, folder) => moved.replaceAll(`${folder}/`, () => `${this.board}${folder}/`), text),
    );
  }

  /** The subagent's commands find their subtask through it. */
  private project(): Project {
    const { workspace, plan } = this.subtask;
    const now = new Date().toISOString();
    const unused = { intent: '', complexity: 0, digest: '', aggregate: 'concat', output: workspace.outputs } as const;
    const dates = { created_at: now, written_at: now, approved_at: now };
    return { version: PROJECT_VERSION, ...this.job.project, ...unused, ...dates, subtasks: [plan] };
  }
}

function withStrings(value: unknown, change: (text: string) => string): string {
  return JSON.stringify(value, (_key, part) => (typeof part === 'string' ? change(part) : part));
}

function write(file: string, content: string | Buffer, mode?: number): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, { mode });
}
