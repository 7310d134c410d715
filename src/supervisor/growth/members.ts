import { withoutWithdrawn } from '../../board/links.js';
import { type Project, readProjects } from '../../board/project.js';
import { filesOf, type Planned, type Rule } from '../../board/subtask.js';
import { type Names, namer } from '../../planner/names.js';
import { movedTo, type PlanRepo, placementOf, placeOfProject, repoOf } from '../../planner/repo.js';
import { hasTags } from '../../planner/rules/templates.js';
import { type FoundSource, withTargets } from '../../planner/write-to.js';
import { Fault } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { sizeOf } from '../../system/read.js';
import { clip, oneLine, tidyNames } from '../../system/text.js';
import type { Workspace } from '../../workspace/paths.js';
import { type Found, fixedSources } from './candidates.js';
import { Matcher } from './matching.js';
import type { Growth, Member } from './next-growth.js';

const LONGEST_NAME = 80;

export type Addition = Extract<Growth<Found>, { kind: 'members' | 'check' | 'again' }>;
export type Head = Planned & { rule: Rule };

/** Makes the subtasks that a rule calls for. Each has the rights of the template, and no others. */
export class MemberMaker {
  private readonly byId: Map<string, Planned>;
  private readonly freeName: ReturnType<typeof namer>;
  private readonly repo: PlanRepo | undefined;
  private readonly targets = new Set<string>();
  private readonly matcher = new Matcher((id) => this.byId.get(id));
  private earlier: Map<string, Planned[]> | undefined;

  constructor(
    private readonly head: Head,
    private readonly on: { workspace: Workspace; project: Project; names: Names; branches: string[] },
  ) {
    const { subtasks } = on.project;
    this.byId = new Map(subtasks.map((one) => [one.id, one]));
    this.freeName = namer(subtasks.map(({ name }) => name));
    this.repo = head.repo && repoOf(head.repo, head.rule.template.cwd);
  }

  make(addition: Addition): Planned[] {
    const { rule } = this.head;
    const { round, kept, unmet } = addition;
    const told = rule.repeat && { number: round, of: Math.max(round, rule.repeat.max), unmet };
    const last = kept.filter(({ family }) => family?.round === round - 1 && !family.is_check);
    if (addition.kind === 'check') return [this.checkAgain(round, last, told)];
    const fixed = fixedSources(rule);
    this.noteTargets(round);
    if (addition.kind !== 'members') {
      // To find only what is new, it must know all that has been found.
      const before = rule.repeat?.until === 'nothing_new' ? kept : last;
      const depends_on = [...rule.template.depends_on, ...before.map(({ id }) => id)];
      return [
        this.member({ name: `${rule.template.name}-${round}`, depends_on, round: told }, fixed, { round, key: '' }),
      ];
    }
    const { found, check } = addition;
    const ofRound = (id: string): string => (check && rule.from.includes(id) ? check.id : id);
    const suffix = round > 1 ? `-round-${round}` : '';
    if (!rule.variable) {
      const own = { name: rule.template.name + suffix, depends_on: rule.template.depends_on.map(ofRound), round: told };
      const read = new Set(
        kept
          .flatMap(({ id, family }) => (family?.round === round ? (this.byId.get(id)?.sources ?? []) : []))
          .map(({ location }) => location),
      );
      const sources = [...(round === 1 ? fixed : []), ...found.flatMap((one) => one.filling().sources)];
      const unread = sources.filter(({ location }) => !read.has(location));
      return [
        this.member(own, unread.length > 0 ? unread : sources, { round, key: found.map(({ key }) => key).join() }),
      ];
    }
    return found.map(({ key, label, filling }) => {
      const { texts, sources } = filling();
      const named = hasTags(rule.template.name) ? texts.name : `${rule.template.name}-${label.replaceAll(', ', '-')}`;
      const depends_on = rule.template.depends_on
        .map(ofRound)
        .flatMap((id) => this.matcher.matching(id, texts.variables));
      const own = { ...texts, name: clip(oneLine(named || label), LONGEST_NAME) + suffix, depends_on, round: told };
      return this.member(own, [...fixed, ...sources], { round, key });
    });
  }

  /** The files that are spoken for. Only a later round, or a subtask with more found sources, writes its family's again. */
  private noteTargets(round: number): void {
    const { id, rule } = this.head;
    const { output, subtasks } = this.on.project;
    this.targets.add(output.toLowerCase());
    for (const { plan } of withoutWithdrawn(subtasks.map((one) => ({ id: one.id, plan: one })))) {
      if (plan.family?.head === id && (plan.family.round !== round || !rule.variable)) continue;
      for (const { target } of [plan, ...plan.sources]) if (target) this.targets.add(target.toLowerCase());
    }
  }

  private member(
    own: Partial<Planned> & { name: string },
    found: FoundSource[],
    family: { round: number; key: string },
  ): Planned {
    const { head, on } = this;
    const { template } = head.rule;
    const name = this.freeName(own.name, '');
    const filled = { ...template, ...own, name };
    const distinct = [...new Map(found.map((source) => [source.location, source])).values()];
    const refuse = (problem: string): never => {
      throw new Fault('permanent', t`write_to of ${name}: ${problem}`);
    };
    const { subtask, sources } = withTargets(
      { name, goal: '', write_to: filled.write_to, variables: filled.variables },
      distinct,
      template.cwd,
      refuse,
    );
    for (const { target } of [subtask, ...sources])
      if (target && this.targets.size === this.targets.add(target.toLowerCase()).size)
        refuse(t`${target} would be written twice. Put what tells the units apart in the path.`);
    const task: Planned = {
      ...filled,
      ...on.names(name),
      goal: filled.goal.trim() || name,
      resources: filled.resources && tidyNames(filled.resources),
      write_to: subtask.write_to,
      target: subtask.target,
      sources: sources.map(({ base: _base, ...source }) => source),
      parents: head.parents,
      reuse_from: this.reusable(name),
      family: { head: head.id, ...family },
    };
    return this.repo ? movedTo(this.placed(task.id, this.repo), task, this.repo) : task;
  }

  /** A copy of the subtask that found the work, which now sees what the last round made of it. */
  private checkAgain(round: number, last: Member[], told: Planned['round']): Planned {
    const first = this.byId.get(this.head.rule.from[0] ?? '') as Planned;
    const name = this.freeName(`${first.name}-round-${round}`, '');
    const check: Planned = {
      ...first,
      ...this.on.names(name),
      name,
      round: told,
      depends_on: [...first.depends_on, ...last.map(({ id }) => id)],
      reuse_from: undefined,
      family: { head: this.head.id, round, key: '', is_check: true },
    };
    if (!first.repo) return check;
    const repo = this.placed(check.id, repoOf(first.repo, this.head.rule.template.cwd));
    const moved = (path: string): string => path.replace(first.repo?.worktree ?? '', () => repo.worktree);
    const sources = first.sources.map((source) => ({ ...source, location: moved(source.location) }));
    return { ...check, repo: { ...repo, setup: first.repo.setup }, cwd: moved(first.cwd), sources };
  }

  private placed(id: string, repo: PlanRepo): NonNullable<Planned['repo']> {
    const { workspace, project, branches } = this.on;
    return placementOf(id, repo, branches, placeOfProject(workspace, project.repo as NonNullable<Project['repo']>));
  }

  /** The subtasks of this name in earlier runs and, for found sources, those that this one takes the place of. */
  private reusable(name: string): Planned['reuse_from'] {
    const { workspace, project } = this.on;
    const { earlier_runs: runs, variable, from, repeat } = this.head.rule;
    // A round is there to find or do what the one before did not.
    if (!runs || repeat) return undefined;
    if (!this.earlier) {
      this.earlier = new Map();
      const projects = runs.length > 0 ? readProjects(workspace).projects.filter((run) => runs.includes(run.name)) : [];
      for (const task of projects.flatMap(({ subtasks }) => subtasks))
        if (!this.earlier.get(task.name)?.push(task)) this.earlier.set(task.name, [task]);
    }
    const replaced =
      from.length > 0 && !variable ? project.subtasks.filter(({ family }) => family?.head === this.head.id) : [];
    return [...(this.earlier.get(name) ?? []), ...replaced]
      .filter(({ id }) => sizeOf(filesOf(workspace, id).data) > 0)
      .map(({ id, session_key }) => ({ id, session_key }));
  }
}
