import { join } from 'node:path';
import { effectsOf } from '../../board/edited-sources.js';
import { type Cause, journalOf, type Verdict } from '../../board/events.js';
import { type Holder, isMet, withMembers } from '../../board/links.js';
import { updateProject } from '../../board/project.js';
import type { Criterion, Planned, PlannedSubtask } from '../../board/subtask.js';
import type { TrackedSubtask } from '../../board/tracked-subtask.js';
import { refutedBy } from '../../board/verdicts.js';
import { slotsOf } from '../../models/slots.js';
import { addSubtasks } from '../../planner/add-subtasks.js';
import { MAX_SUBTASKS } from '../../planner/plan-file.js';
import { Fault, InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { Settings } from '../../workspace/settings.js';
import { fillTemplate } from '../../workspace/templates.js';
import { checkCriteria } from '../acceptance.js';
import { stopHop } from '../hops.js';
import { standingPlans, startingBranches } from '../inputs.js';
import { outdateDependants, outdateForWithdrawal } from '../outdate.js';
import type { ProjectWatch } from '../project-watch.js';
import { withMergedWork } from './branches.js';
import { candidatesOf, type Found } from './candidates.js';
import { findingsIn } from './findings.js';
import { Matcher } from './matching.js';
import { type Addition, type Head, MemberMaker } from './members.js';
import { type Growth, type Held, type Member, nextGrowth, stillCalledFor } from './next-growth.js';
import { Places } from './places.js';

const NAMES_SHOWN = 20;

type Tracked = TrackedSubtask<PlannedSubtask>;

interface GrowOptions {
  watch: ProjectWatch;
  settings: Settings;
  sample?: number;
  signal: AbortSignal;
}

/** The criteria could not be checked. */
class Undecided extends Fault {
  constructor(
    message: string,
    readonly why?: Cause,
  ) {
    super('permanent', message);
  }
}

/** One step for the head of a family, when its input has changed or its members have ended: it adds more, asks, or is done. */
export async function grow(head: Tracked, options: GrowOptions): Promise<void> {
  const { revision } = head.progress;
  const verdict = await new Grower(head, options).step().catch((error: unknown): Outcome => {
    if (!(error instanceof Fault || error instanceof InputError)) throw error;
    const cause = error instanceof Undecided ? error.why : undefined;
    return { state: cause === 'budget' || cause === 'outage' ? 'partial' : 'blocked', cause, reason: error.message };
  });
  if (verdict.state === 'done') await outdateDependants(head, options.watch);
  head.refresh();
  // A person who has acted on it meanwhile has the last word.
  if (head.progress.revision !== revision) return;
  const { checkpoint = head.checkpoint, ...rest } = verdict;
  head.record({
    type: 'verdict',
    failures: 0,
    refusals: 0,
    ...rest,
    checkpoint,
    revision,
    status_digest: head.status.digest,
  });
  await head.show();
}

type Outcome = Pick<Verdict, 'state' | 'reason' | 'cause' | 'checkpoint'>;

class Grower {
  private readonly plan: Head;
  private readonly members: Tracked[];

  constructor(
    private readonly head: Tracked,
    private readonly options: GrowOptions,
  ) {
    this.plan = head.subtask.plan as Head;
    this.members = this.trackedOf((this.plan.members ?? []).map((id) => ({ id }))).filter(
      ({ progress }) => progress.left_out !== 'withdrawn',
    );
  }

  async step(): Promise<Outcome> {
    const { head, plan, options } = this;
    const { workspace } = head.subtask;
    const { rule } = plan;
    const finders = withMembers(rule.from, standingPlans(options.watch));
    const matcher = new Matcher((id) => options.watch.subtasks.get(id)?.subtask.plan);
    const members = this.members
      .map(({ subtask }) => subtask.plan)
      .filter((one) => matcher.isCurrent(one, rule.template));
    // A subtask in a worktree names files from there.
    const inRepo = rule.variable ? undefined : finders[0]?.repo;
    const places = new Places(rule, workspace, inRepo && join(inRepo.root, inRepo.folder));
    const skillRunsPrograms =
      Boolean(rule.template.skill) && effectsOf(workspace)({ ...head.subtask, plan: rule.template });
    const candidates = (check?: Member): Found[] =>
      candidatesOf(this.subtasksOf(check ? [check] : finders), { rule, places, skillRunsPrograms });
    if (this.members.some(({ progress }) => !isMet(progress))) {
      // A member that is stuck on something that is no longer found must not hold up the rest.
      await this.withdrawAllBut(rule.from.length > 0 ? stillCalledFor(members, candidates()) : members);
      return { state: 'waiting' };
    }
    const growth = await nextGrowth<Found>({
      rule,
      members,
      decided: head.progress.growth?.decided ?? new Map(),
      candidates,
      identitiesIn: (member) =>
        Array.from(findingsIn(this.subtasksOf([member]), { isSource: false }), ({ identity }) => identity),
      unmet: (criteria, judged) => this.unmet(criteria, judged.length > 0 ? judged : finders),
    });
    await this.withdrawAllBut(growth.kept);
    return this.carryOut(growth);
  }

  private async carryOut(growth: Growth<Found>): Promise<Outcome> {
    const { head, plan } = this;
    const count = growth.kept.length;
    const say = (kind: string, values: object = {}): string =>
      fillTemplate(`${head.subtask.language}/growth.md`, {
        ...growth,
        ...plan.rule,
        shown: NAMES_SHOWN,
        ...values,
        kind,
      });
    const ask = (keys: string[], reason: string, refused?: string[]): Outcome => {
      head.record({ type: 'growth_asked', keys, refused });
      const total = count + (growth.kind === 'ask' && plan.rule.variable ? keys.length : 0);
      return { state: 'need_user', cause: 'growth', reason, checkpoint: { completed: count, total, next: '' } };
    };
    switch (growth.kind) {
      case 'ask': {
        const [excess, outside, refused] = [
          growth.held.filter(({ reason }) => !reason),
          growth.held.filter(({ reason, isRefused }) => reason && !isRefused),
          growth.held.filter(({ isRefused }) => isRefused),
        ];
        // A yes to more of the same must not also allow a path. It allows only those that the question has shown.
        const someOutside = excess.length > 0 ? [] : outside.slice(0, NAMES_SHOWN);
        const keysOf = (held: Held[]): string[] => held.map(({ key }) => key);
        const shown = { excess, outside: someOutside, refused: refused.slice(0, NAMES_SHOWN) };
        const reason = say('ask', { ...shown, more: outside.length - someOutside.length, refusals: refused.length });
        return ask(keysOf([...excess, ...someOutside]), reason, keysOf(refused));
      }
      case 'ask_rounds':
        return ask(growth.keys, say('ask_rounds', { more: growth.keys.length }));
      case 'unmet':
        return { state: 'blocked', reason: say('unmet') };
      case 'done': {
        await withMergedWork(this.inRepo(), this.branchesOf(growth.kept), async () => {});
        const notices = [
          growth.declined.length > 0 && say('declined'),
          growth.unmet !== undefined && say('ended_early'),
        ];
        const noted = {
          type: 'source_noted',
          source: plan.name,
          notices: notices.filter((text) => text !== false),
        } as const;
        if (noted.notices.length > 0 || head.progress.notices.size > 0) journalOf(head.subtask).append(noted);
        return { state: 'done', checkpoint: { completed: count, total: count, next: '' } };
      }
      default:
        return this.add(growth, say);
    }
  }

  private async add(addition: Addition, say: (kind: string, values?: object) => string): Promise<Outcome> {
    const { head, plan, options } = this;
    const { workspace, project } = head.subtask;
    const count = addition.kept.length;
    const room = options.sample ? options.sample - count : Number.POSITIVE_INFINITY;
    if (room <= 0 || (options.sample && addition.round > 1))
      return {
        state: 'partial',
        cause: 'sample',
        reason: t`The sample of ${options.sample} is finished. Spawn again for the rest.`,
      };
    const wanted =
      addition.kind === 'members' && plan.rule.variable
        ? { ...addition, found: addition.found.slice(0, room) }
        : addition;
    const branches = [
      ...(plan.repo?.after ?? []),
      ...this.branchesOf(addition.kept.filter(({ family }) => family?.round !== addition.round || family.is_check)),
    ];
    let made: Planned[] = [];
    await addSubtasks(workspace, project, (stored, names) => {
      made = new MemberMaker(plan, { workspace, project: stored, names, branches }).make(wanted);
      if (stored.subtasks.length + made.length > MAX_SUBTASKS)
        throw new Fault(
          'permanent',
          t`It would make ${made.length} subtasks, and a project may have ${MAX_SUBTASKS}. Have fewer found.`,
        );
      // Before their head, so that the plan's order is the same whichever family grew first.
      const at = stored.subtasks.findIndex(({ id }) => id === plan.id);
      (stored.subtasks[at] as Planned).members = [...addition.kept, ...made].map(({ id }) => id);
      stored.subtasks = [...stored.subtasks.slice(0, at), ...made, ...stored.subtasks.slice(at)];
      return made;
    });
    return {
      state: 'waiting',
      checkpoint: { completed: count, total: count + made.length, next: say('waits', { count: made.length }) },
    };
  }

  /** Their input has changed, and the rule would not make them now. */
  private async withdrawAllBut(kept: Member[]): Promise<void> {
    const { workspace, project, id: headId } = this.head.subtask;
    const ids = new Set(kept.map(({ id }) => id));
    for (const member of this.members.filter(({ subtask }) => !ids.has(subtask.id))) {
      member.record({ type: 'closed', left_out: 'withdrawn', reason: t`What it was made for is no longer found.` });
      await stopHop(member, 'person');
      await member.show();
      this.options.watch.announce(member);
    }
    const gone = new Set(this.plan.members?.filter((id) => !ids.has(id)));
    if (gone.size === 0) return;
    await outdateForWithdrawal(gone, this.options.watch, this.head.progress.builtOn?.is_requested);
    await updateProject(workspace, project, ({ subtasks }) => {
      for (const plan of subtasks) if (plan.id === headId) plan.members = [...ids];
    });
  }

  private unmet(criteria: Criterion[], judged: Member[]): Promise<string | undefined> {
    const { watch, settings, signal } = this.options;
    const { subtask, progress } = this.head;
    const slots = slotsOf(subtask.workspace, watch.project, settings);
    const context = {
      settings,
      signal,
      slots,
      budget: watch.project.budget,
      spent: progress.spent,
      judged: this.subtasksOf(judged),
    };
    return withMergedWork(
      this.inRepo(),
      this.branchesOf(this.members.map((member) => member.subtask.plan)),
      async (inPlace) => {
        const check = await checkCriteria(criteria, { ...context, subtask: inPlace });
        if (check.outcome === 'undecided') throw new Undecided(check.failure.message, check.failure.cause);
        return check.outcome === 'refused' ? check.reason : undefined;
      },
    );
  }

  /** The head, starting from no branch of a subtask that was skipped. */
  private inRepo(): PlannedSubtask {
    const { repo } = this.plan;
    const placed = repo && { ...repo, after: startingBranches(this.options.watch)(repo.after) };
    return { ...this.head.subtask, plan: { ...this.plan, repo: placed } };
  }

  private branchesOf(members: Member[]): string[] {
    return this.trackedOf(members).flatMap(
      ({ subtask, progress }) => (progress.state === 'done' && subtask.plan.repo?.branch) || [],
    );
  }

  private trackedOf(plans: { id: string }[]): Tracked[] {
    return plans.flatMap(({ id }) => this.options.watch.subtasks.get(id) ?? []);
  }

  private subtasksOf(plans: Pick<Holder, 'id' | 'verified_by'>[]): PlannedSubtask[] {
    const refuted = refutedBy(this.head.subtask.workspace, [...new Set(plans.flatMap((one) => one.verified_by ?? []))]);
    return this.trackedOf(plans).map(({ subtask }) => ({ ...subtask, refuted }));
  }
}
