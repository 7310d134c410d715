import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../board/project.js';
import { needsBoardsDisk, type Shortage, writeShortage } from '../board/shortage.js';
import type { PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import type { Subagent } from '../subagent/launch/launcher.js';
import { WarmPool } from '../subagent/launch/warm-pool.js';
import { InputError } from '../system/errors.js';
import { needsLentTools } from '../tools/lent-tools.js';
import type { RedisAddress } from '../workers/address.js';
import { type Pools, RelayProcess } from '../workers/relay-process.js';
import { withLabels } from '../workers/roster.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';

const REOPEN_MS = 500;
/** Stands for the board's own machine among the sets of labels. */
const HERE = 'here';

type Tracked = TrackedSubtask<PlannedSubtask>;

interface Scope {
  workspace: Workspace;
  project: Project;
  settings: Settings;
  address: RedisAddress;
  onNotice?(text: string): void;
}

/** The workers, as a supervisor sees them: where each hop goes, and whether there is room for it. */
export class Fleet {
  private relay: RelayProcess | undefined;
  private standIns = new WarmPool(() => this.launch());
  private pools: Pools;
  private readonly positions: Map<string, number>;
  private readonly labelSets: string[][];
  /** How many hops are under way, by what they need. */
  private readonly busy = new Map<string, number>();
  private shortage: Shortage = [];
  private onChange: (() => void) | undefined;
  private isClosed = false;

  private constructor(private readonly scope: Scope) {
    const { subtasks } = scope.project;
    this.positions = new Map(subtasks.map(({ id }, index) => [id, index + 1]));
    const wanted = subtasks.filter((plan) => !needsBoardsDisk(plan)).map(({ labels = [] }) => labels);
    this.labelSets = [...new Map(wanted.map((labels) => [labels.join(), labels])).values()];
  }

  /** Fails if Redis cannot be used now. Later it is waited for. */
  static async open(scope: Scope): Promise<Fleet> {
    if (needsLentTools({ workspace: scope.workspace, project: scope.project.name }))
      throw new InputError(
        `${scope.project.name} uses a program's own tools, which no worker has. Run it without Redis.`,
      );
    const fleet = new Fleet(scope);
    await fleet.startRelay();
    void fleet.keepRelay();
    return fleet;
  }

  /** As many hops as all the workers and this machine can take. */
  get concurrency(): number {
    return this.slotsFor([]) + this.scope.settings.concurrency;
  }

  /** For the supervisor that is in charge. From now on, the board and the user are told of workers that are lacking. */
  watch(onChange: () => void): void {
    this.onChange = onChange;
    this.show(this.pools);
  }

  hasRoomFor(tracked: Tracked): boolean {
    const need = needOf(tracked);
    const slots = need === HERE ? this.scope.settings.concurrency : this.slotsFor(tracked.subtask.plan.labels ?? []);
    return (this.busy.get(need) ?? 0) < slots;
  }

  /** False while Redis is away, since nothing is known of the workers then. */
  lacksLabelsOf(tracked: Tracked): boolean {
    const { labels = [] } = tracked.subtask.plan;
    return labels.length > 0 && this.pools !== undefined && this.slotsFor(labels) === 0 && needOf(tracked) !== HERE;
  }

  /** `standIns` is absent for a hop that must run on this machine. */
  takeSeat(tracked: Tracked): { standIns?: WarmPool; leave(): void } {
    const need = needOf(tracked);
    const count = (change: number): void => void this.busy.set(need, (this.busy.get(need) ?? 0) + change);
    count(1);
    return { standIns: need === HERE ? undefined : this.standIns, leave: () => count(-1) };
  }

  close(): void {
    this.isClosed = true;
    this.relay?.close();
    if (this.onChange) writeShortage(this.scope.workspace, this.scope.project.name, []);
  }

  private async launch(): Promise<Subagent> {
    const standIn = await this.relay?.launch((id) => this.positions.get(id) ?? 1);
    return standIn ?? sleep(REOPEN_MS).then(() => this.launch());
  }

  private async startRelay(): Promise<void> {
    const { workspace, project, settings, address } = this.scope;
    const lockMs = Math.round(settings.workers.lock_seconds * 1000);
    this.relay = new RelayProcess({ workspace, project: project.name, address, lockMs }, (pools) => this.show(pools));
    await this.relay.opened;
  }

  private async keepRelay(): Promise<void> {
    for (;;) {
      await this.relay?.ended;
      // Its stand-ins linger, and must get no more hops.
      this.standIns = new WarmPool(() => this.launch());
      await sleep(REOPEN_MS, undefined, { ref: false });
      if (this.isClosed) return;
      await this.startRelay().catch(() => this.show(undefined));
    }
  }

  private slotsFor(labels: string[]): number {
    return withLabels(this.pools ?? [], labels).reduce((sum, { slots }) => sum + slots, 0);
  }

  private show(pools: Pools): void {
    this.pools = pools;
    if (!this.onChange || this.isClosed) return;
    const { workspace, project, onNotice } = this.scope;
    const told = new Set(this.shortage.map(({ text }) => text));
    const lacking = this.labelSets.filter((labels) => this.slotsFor(labels) === 0);
    this.shortage = lacking.map((labels) => ({ labels, text: this.describeLack(labels) }));
    for (const text of new Set(this.shortage.map(({ text }) => text))) if (!told.has(text)) onNotice?.(text);
    try {
      writeShortage(workspace, project.name, this.shortage);
    } catch {
      // The hops meet the same disk, and report it.
    }
    this.onChange();
  }

  private describeLack(labels: string[]): string {
    const { url } = this.scope.address;
    if (!this.pools) return `Redis does not answer at ${url}. Waiting for it.`;
    if (labels.length === 0) return 'No worker is connected. Waiting for one.';
    return `No worker has the ${labels.length > 1 ? 'labels' : 'label'} ${labels.join(', ')}. Waiting for one.`;
  }
}

function needOf({ subtask: { plan }, progress }: Tracked): string {
  return progress.needsBoard || needsBoardsDisk(plan) ? HERE : JSON.stringify(plan.labels ?? []);
}
