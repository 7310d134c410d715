import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import { type WaitReasons, writeWaitReasons } from '../board/wait-reasons.js';
import type { Launcher, Room, Subagent, SubagentProcess } from '../subagent/launch/launcher.js';
import { launchProcess } from '../subagent/launch/process-launcher.js';
import { WarmPool } from '../subagent/launch/warm-pool.js';
import { InputError } from '../system/errors.js';
import { joinNames } from '../system/joining.js';
import { t } from '../system/language.js';
import { needsLentTools } from '../tools/lent-tools.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import type { RedisAddress } from './address.js';
import { needsBoardsDisk } from './places.js';
import { withLabels } from './pools.js';
import { type Pools, RelayProcess } from './relay-process.js';

const REOPEN_MS = 500;
/** Stands for the board's own machine among the sets of labels. */
const HERE = 'here';

type Tracked = TrackedSubtask<PlannedSubtask>;

interface LauncherOptions {
  workspace: Workspace;
  project: Project;
  settings: Settings;
  address: RedisAddress;
  onNotice?(text: string): void;
}

/** The launcher that sends each hop to a worker, unless it needs the board's own machine. */
export class RemoteLauncher implements Launcher {
  private relay: RelayProcess | undefined;
  private readonly local = new WarmPool(launchProcess);
  private standIns = new WarmPool(() => this.startStandIn());
  private pools: Pools;
  /** The hops under way, by what they need. */
  private readonly busy = new Map<string, Set<symbol>>();
  private served: { subtasks: Tracked[]; positions: Map<string, number>; onRoom(): void } | undefined;
  private reasons: WaitReasons = new Map();
  private isClosed = false;

  private constructor(private readonly options: LauncherOptions) {}

  /** Fails if Redis cannot be used now. Later it is waited for. */
  static async open(options: LauncherOptions): Promise<RemoteLauncher> {
    if (needsLentTools({ workspace: options.workspace, project: options.project.name }))
      throw new InputError(
        t`${options.project.name} uses a program's own tools, which no worker has. Run it without Redis.`,
      );
    const launcher = new RemoteLauncher(options);
    await launcher.startRelay();
    void launcher.keepRelay();
    return launcher;
  }

  /** As many hops as all the workers and this machine can take. */
  get concurrency(): number {
    return this.slotsFor([]) + this.options.settings.concurrency;
  }

  /** Starts reporting missing workers, on the board and to the user. */
  serve(subtasks: Tracked[], onRoom: () => void): void {
    const positions = new Map(subtasks.map(({ subtask }, index) => [subtask.id, index + 1]));
    this.served = { subtasks, positions, onRoom };
    this.show(this.pools);
  }

  /** Never `none` while Redis is away, since nothing is known of the workers then. */
  roomFor(tracked: Tracked): Room {
    const need = needOf(tracked);
    const { labels = [] } = tracked.subtask.plan;
    const slots = need === HERE ? this.options.settings.concurrency : this.slotsFor(labels);
    if (slots === 0 && labels.length > 0 && this.pools) return 'none';
    return (this.busy.get(need)?.size ?? 0) < slots ? 'free' : 'full';
  }

  async launch(tracked: Tracked): Promise<Subagent> {
    const need = needOf(tracked);
    const busy = this.busy.get(need) ?? new Set();
    const token = Symbol();
    this.busy.set(need, busy.add(token));
    const leave = (): void => void busy.delete(token);
    try {
      const subagent = await (need === HERE ? this.local : this.standIns).launch();
      return {
        ...subagent,
        run: (brief) => subagent.run(brief).finally(leave),
        dismiss: () => subagent.dismiss().finally(leave),
      };
    } catch (error) {
      leave();
      throw error;
    }
  }

  /** The relay ends the idle stand-ins when it is closed. */
  dismissIdle(): Promise<void> {
    return this.local.dismissIdle();
  }

  close(): void {
    this.isClosed = true;
    this.relay?.close();
    if (this.served) writeWaitReasons(this.options.workspace, this.options.project.name, new Map());
  }

  private async startStandIn(): Promise<SubagentProcess> {
    const standIn = await this.relay?.launch((id) => this.served?.positions.get(id) ?? 1);
    return standIn ?? sleep(REOPEN_MS).then(() => this.startStandIn());
  }

  private async startRelay(): Promise<void> {
    const { workspace, project, settings, address } = this.options;
    const lockMs = Math.round(settings.workers.lock_seconds * 1000);
    this.relay = new RelayProcess({ workspace, project: project.name, address, lockMs }, (pools) => this.show(pools));
    await this.relay.opened;
  }

  private async keepRelay(): Promise<void> {
    for (;;) {
      await this.relay?.ended;
      // The dead relay's stand-ins live on for a while, and must get no more hops.
      this.standIns = new WarmPool(() => this.startStandIn());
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
    if (!this.served || this.isClosed) return;
    const { workspace, project, onNotice } = this.options;
    const reported = new Set(this.reasons.values());
    const lacking = this.served.subtasks
      .filter((tracked) => needOf(tracked) !== HERE)
      .map(({ subtask }) => subtask.plan)
      .filter(({ labels = [] }) => this.slotsFor(labels) === 0);
    this.reasons = new Map(lacking.map(({ id, labels = [] }) => [id, this.describeLack(labels)]));
    for (const text of new Set(this.reasons.values())) if (!reported.has(text)) onNotice?.(text);
    try {
      writeWaitReasons(workspace, project.name, this.reasons);
    } catch {
      // The hops will hit the same disk error, and report it.
    }
    this.served.onRoom();
  }

  private describeLack(labels: string[]): string {
    const { url } = this.options.address;
    if (!this.pools) return t`Redis does not answer at ${url}. Waiting for it.`;
    if (labels.length === 0) return t`No worker is connected. Waiting for one.`;
    return t`No worker has the ${labels.length > 1 ? 'labels' : 'label'} ${joinNames(labels)}. Waiting for one.`;
  }
}

function needOf({ subtask: { plan }, progress }: Tracked): string {
  return progress.needsBoard || needsBoardsDisk(plan) ? HERE : JSON.stringify(plan.labels ?? []);
}
