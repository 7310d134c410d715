import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { NOTHING_SPENT, type Spent, totalSpent } from '../board/budget.js';
import { haveChangedFiles } from '../board/checked-changes.js';
import { editFile } from '../board/edit-files.js';
import { withMemberCounts } from '../board/families.js';
import { readBoard } from '../board/lookup.js';
import { isCleared, type Project, projectFile, projectNames } from '../board/project.js';
import { idOfFile } from '../board/subtask.js';
import type { SubtaskView } from '../board/view.js';
import type { ProjectState } from '../hosts/next-step.js';
import { mergeLease } from '../housekeeping/worktrees.js';
import type { Journal } from '../journal/journal.js';
import type { MergeStanding } from '../repo/merge-records.js';
import { type Caveats, caveatsOf } from '../report/caveats.js';
import { accountsOf, addOverhead } from '../report/project-spending.js';
import { Alarm } from '../supervisor/alarm.js';
import { supervisorLease } from '../supervisor/leases.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { namesIn, stampOf } from '../system/read.js';
import type { Language } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { LiveSubtask } from './live-subtask.js';
import { mergeOf } from './status.js';

/** Changes within this time are reported together. */
const PAUSE_MS = 100;
/** All files are polled, in case the watcher misses a change. That may take this share of the time. */
const SWEEP_SHARE = 0.002;
const SWEEP_MS = { least: 1000, most: 60_000 };

/** A project or, under the empty name, the subtasks that were written by hand. */
export class LiveProject implements ProjectState {
  members: LiveSubtask[] = [];
  isSupervised = false;
  merge: MergeStanding | undefined;
  /** Changes with its files of corrections and aliases. */
  editStamp = '';
  isMerging = false;
  private change = { states: '', isFound: false };
  private mergeStamp = '';
  private known: { project?: Project; version: string; caveats: Caveats } | undefined;
  /** The ids of the subtasks that wait for a person, in the order in which they were first seen to. */
  private queue = new Set<string>();
  private readonly accounts: Journal;
  private readonly overhead = { ...NOTHING_SPENT };

  constructor(
    private readonly workspace: Workspace,
    public project?: Project,
  ) {
    this.accounts = accountsOf(workspace, project);
  }

  get name(): string {
    return this.project?.name ?? '';
  }

  get views(): SubtaskView[] {
    return withMemberCounts(this.members.map(({ view }) => view));
  }

  get spent(): Spent {
    return totalSpent([addOverhead(this.overhead, this.accounts), ...this.views.map(({ spent }) => spent)]);
  }

  /** Working them out looks at every data file, so they are kept until one changes, and wait while the work runs. */
  caveatsIn(language: Language): Caveats {
    const { project } = this;
    if (this.isSupervised && !project?.finished_at) return caveatsOf(this.workspace, { views: this.views }, language);
    const version =
      language +
      this.editStamp +
      this.members.map(({ stamps, view }) => view.state + stamps.data + stamps.journal).join();
    if (this.known?.version !== version || this.known.project !== project)
      this.known = { project, version, caveats: caveatsOf(this.workspace, { project, views: this.views }, language) };
    return this.known.caveats;
  }

  /** Whether a subtask has changed its repository. That takes every journal to tell, so it is kept until a state changes. */
  get isChange(): boolean {
    const states = this.members.map(({ view }) => view.state).join();
    if (!this.change.isFound && this.change.states !== states)
      this.change = { states, isFound: haveChangedFiles(this.members.map(({ subtask }) => subtask)) };
    return this.change.isFound;
  }

  /** Newcomers go last, so that they push no card off a page while a person is filling it in. */
  inOrderOfArrival<One extends { live: LiveSubtask }>(stuck: One[]): One[] {
    const byId = new Map(stuck.map((one) => [one.live.subtask.id, one]));
    this.queue = new Set([...[...this.queue].filter((id) => byId.has(id)), ...byId.keys()]);
    return [...this.queue].flatMap((id) => byId.get(id) ?? []);
  }

  /** True if they changed. */
  refreshEdits(): boolean {
    const { workspace, name, editStamp: before } = this;
    this.editStamp = (['aliases', 'corrections'] as const)
      .map((kind) => stampOf(editFile(workspace, name, kind)))
      .join();
    return this.editStamp !== before;
  }

  /** True if it changed. Subagents write to the same journal all the time, so it is not read while they run. */
  refreshMerge(): boolean {
    const { project, merge: before, isMerging: was } = this;
    if (!project?.repo) return false;
    this.isMerging = Boolean(mergeLease(this.workspace, project.name).liveOwner());
    if (this.isSupervised) return this.isMerging !== was;
    const stamp = `${stampOf(this.accounts.file)} ${existsSync(project.repo.worktree)}`;
    const isNew = stamp !== this.mergeStamp;
    if (isNew) this.merge = mergeOf(this.workspace, project);
    this.mergeStamp = stamp;
    return this.isMerging !== was || (isNew && was) || !isDeepStrictEqual(this.merge, before);
  }
}

/** The whole board, kept in memory for a long-running reader. It reads only what has changed, and writes nothing. */
export class LiveBoard {
  /** Oldest first. */
  groups: LiveProject[] = [];
  /** The project files that cannot be read. */
  problems: string[] = [];
  private revision = 0;
  private listing: string | undefined;
  private sweepAt = 0;
  private followers = 0;
  private readonly starting = new Set<string>();

  constructor(readonly workspace: Workspace) {}

  /** Brings it up to date, unless `changes` is keeping it so. */
  catchUp(): void {
    if (this.followers === 0) this.sweep();
  }

  /** Looks at every file. */
  sweep(): void {
    const isRelisted = this.relist();
    const startedAt = performance.now();
    this.look(isRelisted, () => true);
    const now = performance.now();
    this.sweepAt = now + Math.min(SWEEP_MS.most, Math.max(SWEEP_MS.least, (now - startedAt) / SWEEP_SHARE));
  }

  /** Gives a number at once, and a new one after each change. */
  async *changes(signal: AbortSignal): AsyncGenerator<number> {
    const alarm = new Alarm(this.workspace);
    this.followers++;
    try {
      this.sweep();
      for (let reported: number | undefined; !signal.aborted; ) {
        if (this.revision !== reported) {
          reported = this.revision;
          yield reported;
          await sleep(PAUSE_MS);
        }
        const changed = await alarm.wait();
        if (performance.now() >= this.sweepAt) this.sweep();
        // A missing folder has no watcher, so an empty board is listed again on every tick.
        else
          this.look((changed.size > 0 || this.groups.length === 0) && this.relist(), (live) =>
            live.mayHaveChanged(changed),
          );
      }
    } finally {
      this.followers--;
      alarm.close();
    }
  }

  /** A supervisor takes a second or so to hold its lease. Until then an approved project would look paused. */
  async whileStarting(project: string, start: () => Promise<void>): Promise<void> {
    this.starting.add(project);
    await start().finally(() => this.starting.delete(project));
  }

  group(name: string): LiveProject {
    const found = this.groups.find((group) => group.name === name);
    if (!found)
      throw new InputError(name ? t`The board has no project "${name}".` : t`The board has no hand-written subtasks.`);
    return found;
  }

  find(id: string): { group: LiveProject; live: LiveSubtask } {
    for (const group of this.groups) {
      const live = group.members.find(({ subtask }) => subtask.id === id);
      if (live) return { group, live };
    }
    throw new InputError(t`The board has no subtask "${id}".`);
  }

  private look(isRelisted: boolean, isWanted: (live: LiveSubtask) => boolean): void {
    let hasChanged = isRelisted;
    for (const group of this.groups) {
      const { project, isSupervised: was } = group;
      const isStarting = project?.approved_at && this.starting.has(project.name);
      // The lease is read first. Otherwise a supervisor that exits between the two reads would seem to have dropped a
      // subtask.
      group.isSupervised = Boolean(
        isStarting || (project && supervisorLease(this.workspace, project.name).liveOwner()),
      );
      const hasSupervisorChanged = group.isSupervised !== was;
      const changed = group.members.filter((live) => (hasSupervisorChanged || isWanted(live)) && live.refresh());
      if (group.refreshEdits()) hasChanged = true;
      if (group.refreshMerge() || changed.length > 0 || hasSupervisorChanged) hasChanged = true;
    }
    if (hasChanged) this.revision++;
  }

  /** True if a project file has changed, or a board file has come or gone. */
  private relist(): boolean {
    const { workspace } = this;
    const stamps = projectNames(workspace).map((name) => name + stampOf(projectFile(workspace, name)));
    const listing = [...stamps, ...namesIn(workspace.tasks).filter(idOfFile)].join('/');
    if (listing === this.listing) return false;

    const { projects, subtasks, problems } = readBoard(workspace);
    const groups: LiveProject[] = [];
    for (const project of [...projects.filter((one) => !isCleared(workspace, one)), undefined]) {
      const known = this.groups.find(
        (old) => old.project?.name === project?.name && old.project?.created_at === project?.created_at,
      );
      const group = Object.assign(known ?? new LiveProject(workspace, project), { project });
      const earlier = new Map(group.members.map((live) => [live.subtask.id, live]));
      group.members = subtasks
        .filter((subtask) => subtask.project === project?.name)
        .map((subtask) => earlier.get(subtask.id)?.follow(subtask, project) ?? new LiveSubtask(subtask, project));
      if (group.members.length > 0) groups.push(group);
    }
    Object.assign(this, { listing, problems, groups });
    return true;
  }
}
