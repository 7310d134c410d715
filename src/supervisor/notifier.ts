import { isWithdrawn } from '../board/families.js';
import { parentOf, projectJournal } from '../board/project.js';
import { needsPerson } from '../board/state.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import { viewOf } from '../board/view.js';
import type { Journal } from '../journal/journal.js';
import { mergeStanding } from '../repo/merge-records.js';
import { renderAdvice } from '../report/advice.js';
import { messageOf } from '../system/errors.js';
import { t } from '../system/language.js';
import { runProgram } from '../system/programs.js';
import { redact } from '../system/secrets.js';
import { clip, oneLine } from '../system/text.js';
import { MESSAGE_WORD, type NotifySetting } from '../workspace/notify-setting.js';
import { commandLine } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import type { ProjectWatch } from './project-watch.js';

/** Subtasks that stop within this time, as on a bad key, share one message. */
const GATHER_MS = 500;

/** Runs the `notify` command, one call at a time. Its failures never affect the work. */
export class Notifier {
  private readonly journal: Journal;
  private readonly sent = new Set<string>();
  private readonly pending = new Set<TrackedSubtask>();
  private timer: NodeJS.Timeout | undefined;
  private sending = Promise.resolve();

  constructor(
    private readonly watch: ProjectWatch,
    private readonly setting: NotifySetting,
    private readonly options: { signal?: AbortSignal; onNotice?(text: string): void },
  ) {
    this.journal = projectJournal(watch.workspace, watch.project.name);
    for (const id of watch.subtasks.keys()) this.look(id);
  }

  look(id: string): void {
    const tracked = this.watch.subtasks.get(id);
    if (!tracked || !keyOfNeed(tracked)) return;
    this.pending.add(tracked);
    this.timer ??= setTimeout(() => this.enqueue(() => this.notifyOfNeeds()), GATHER_MS);
  }

  /** `hasEnded`: nothing more runs, and not because it was stopped. */
  finish(hasEnded: boolean): Promise<void> {
    clearTimeout(this.timer);
    this.enqueue(() => this.notifyOfNeeds());
    // The user is not told when a nested project ends.
    if (hasEnded && !parentOf(this.watch.project)) this.enqueue(() => this.notifyOfEnd());
    return this.sending;
  }

  private enqueue(tell: () => Promise<void>): void {
    const { signal, onNotice } = this.options;
    this.sending = this.sending
      .then(() => (signal?.aborted ? undefined : tell()))
      .catch((error: unknown) => {
        if (!signal?.aborted) onNotice?.(t`You were not notified: ${messageOf(error)}`);
      });
  }

  private async notifyOfNeeds(): Promise<void> {
    this.timer = undefined;
    const needs = new Map([...this.pending].map((tracked) => [keyOfNeed(tracked) ?? '', tracked]));
    this.pending.clear();
    const subtasks = this.takeUnsent([...needs.keys()].filter(Boolean))
      .map((key) => viewOf(needs.get(key) as TrackedSubtask))
      .map((view) => ({
        ...view,
        problem: view.cause === 'growth' ? view.problem : clip(oneLine(view.problem ?? ''), 500),
      }));
    if (subtasks.length === 0) return;
    const advice = renderAdvice(this.watch.workspace, subtasks, this.watch.project.language);
    await this.send('needs_person', { count: subtasks.length, advice });
  }

  private async notifyOfEnd(): Promise<void> {
    const { workspace, project } = this.watch;
    const subtasks = [...this.watch.subtasks.values()];
    if (this.takeUnsent([`end@${subtasks.reduce((sum, { progress }) => sum + progress.revision, 0)}`]).length === 0)
      return;
    const views = subtasks.map(viewOf).filter((view) => !isWithdrawn(view));
    const states = views.map(({ state }) => state);
    const stopped = views.filter(({ cause }) => cause === 'outage');
    const merge = project.repo?.merge && mergeStanding(projectJournal(workspace, project.name), project.repo);
    await this.send('project_ended', {
      advice: [
        renderAdvice(workspace, stopped, project.language),
        merge && fillTemplate(`${project.language}/merge-standing.md`, { merge }).trim(),
      ]
        .filter(Boolean)
        .join('\n'),
      total: states.length,
      done: states.filter((state) => state === 'done').length,
      count: states.filter(needsPerson).length,
      command: commandLine(workspace, 'tasks', 'status', project.name),
    });
  }

  /** Gives the keys not yet notified. They are recorded before the command runs, so a resume never repeats one. */
  private takeUnsent(keys: string[]): string[] {
    for (const record of this.journal.readNew())
      if (record.type === 'notified') for (const key of record.keys) this.sent.add(key);
    const unsent = keys.filter((key) => !this.sent.has(key));
    if (unsent.length > 0) this.journal.append({ type: 'notified', keys: unsent });
    return unsent;
  }

  private async send(event: 'needs_person' | 'project_ended', values: object): Promise<void> {
    const { workspace, project } = this.watch;
    const { command, timeout_seconds: seconds } = this.setting;
    // It starts with an emoji, so no program can take it for an option.
    const message = redact(
      fillTemplate(`${project.language}/notification.md`, { event, project: project.name, ...values }),
    );
    const { problem, stderr } = await runProgram({
      argv: command.map((word) => (word === MESSAGE_WORD ? message : word)),
      cwd: workspace.root,
      stdin: `${message}\n`,
      env: {
        ...process.env,
        OPENCLAW_WORKSPACE_DIR: workspace.root,
        OPENCLAW_PROJECT: project.name,
        OPENCLAW_EVENT: event,
        OPENCLAW_MESSAGE: message,
      },
      timeoutMs: seconds * 1000,
      signal: this.options.signal,
    });
    if (problem) throw new Error(t`${command[0]} ${problem}. ${oneLine(redact(stderr).slice(-300))}`.trim());
  }
}

/**
 * Identifies one wait for a person. A stop or a sample that they asked for needs no notification, and an
 * outage is told of when the project ends.
 */
function keyOfNeed({ subtask, progress, claim, flaw }: TrackedSubtask): string | undefined {
  if (progress.state === 'closed' || ['stopped', 'sample', 'outage'].includes(progress.cause ?? '')) return undefined;
  return flaw || (needsPerson(progress.state) && !claim) ? `${subtask.id}@${progress.revision}` : undefined;
}
