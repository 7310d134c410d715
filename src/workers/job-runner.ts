import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runsCommands } from '../board/subtask.js';
import { sandboxProblem } from '../sandbox/check.js';
import { loadCatalog } from '../skills/catalog.js';
import { digestWithScripts } from '../skills/scripts.js';
import type { WarmPool } from '../subagent/launch/warm-pool.js';
import { InputError, messageOf } from '../system/errors.js';
import { inLanguage, setLanguage, t } from '../system/language.js';
import { identify } from '../system/processes.js';
import { namesIn } from '../system/read.js';
import { redact } from '../system/secrets.js';
import { oneLine } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { loadSettings, type Settings } from '../workspace/settings.js';
import { hostHop } from './hosted-hop.js';
import { answerSchema, decode, jobSchema, type QueuedHop, ticketSchema } from './messages.js';
import { Mirror } from './mirror.js';
import { needsBoardsDisk } from './places.js';
import type { Offer } from './pools.js';
import { type Connection, KEYS } from './redis.js';
import { Uplink } from './uplink.js';

/** Does the jobs that BullMQ hands to one worker. */
export class JobRunner {
  readonly id = randomUUID();
  readonly name = `${hostname()}:${process.pid}`;
  hops = 0;
  private isLeaving = false;
  private readonly uplinks = new Map<string, Uplink>();
  private readonly mirrors: string;

  constructor(
    private readonly own: { workspace: Workspace; offer: Offer; pool: WarmPool; onNotice(text: string): void },
  ) {
    const folder = join(own.workspace.run, 'hops');
    mkdirSync(folder, { recursive: true });
    this.mirrors = realpathSync(folder);
    for (const name of namesIn(folder)) {
      if (!identify(Number.parseInt(name, 10))) rmSync(join(folder, name), { recursive: true, force: true });
    }
  }

  receive(text: string): void {
    const answer = decode(answerSchema, text);
    if (answer) this.uplinks.get(answer.id)?.receive(answer);
  }

  run(connection: Connection, data: unknown): Promise<void> {
    return inLanguage('en', () => this.runJob(connection, data));
  }

  /** BullMQ redelivers a stalled job. If another worker began it, it is dropped, and the board starts a new hop. */
  private async runJob({ redis }: Connection, data: unknown): Promise<void> {
    const ticket = ticketSchema.safeParse(data).data;
    // A job that nobody has begun is queued again by its relay.
    if (!ticket || this.isLeaving || this.uplinks.has(ticket.id)) return;
    const uplink = new Uplink(redis, ticket, { worker: this.id, owner: randomUUID() });
    this.uplinks.set(ticket.id, uplink);
    let folder: string | undefined;
    let title = t`a job`;
    try {
      if (!(await uplink.send([{ kind: 'taken', worker: this.name }]))) return;
      const parts = await Promise.race([redis.hgetallBuffer(KEYS.hop(ticket.id)), uplink.lost]);
      if (!parts?.job) return;
      const job = decode(jobSchema, parts.job.toString());
      if (!job) throw new InputError(t`it cannot read the job. Run the same release on both machines.`);
      setLanguage(job.project.language);
      title = oneLine(t`${job.plan.id} of ${job.project.name}`);
      const { workspace, offer, pool } = this.own;
      const settings = loadSettings(workspace);
      this.check(job, settings);
      const unconfined = job.plan.sandbox && (await sandboxProblem());
      if (unconfined) throw new InputError(unconfined);
      this.hops++;
      this.own.onNotice(t`Running ${title}.`);
      folder = mkdtempSync(join(this.mirrors, `${process.pid}-`));
      const mirror = new Mirror(folder, job, offer);
      mirror.layOut((index) => parts[index] ?? Buffer.alloc(0), { workspace, settings });
      const here = { pool, run: workspace.run, lockMs: ticket.lockMs };
      const rest = await hostHop({ job, mirror, uplink, ...here, isLeaving: () => this.isLeaving });
      if (!(await uplink.send([...rest, { kind: 'end' }])))
        this.own.onNotice(t`Gave up ${title}: its board no longer answers for it.`);
    } catch (error) {
      const why = redact(messageOf(error));
      this.own.onNotice(t`Cannot run ${title}: ${why}`);
      await uplink.send([
        { kind: 'refused', message: t`The worker ${this.name} cannot run it: ${why}` },
        { kind: 'end' },
      ]);
    } finally {
      uplink.close();
      this.uplinks.delete(ticket.id);
      if (folder) rmSync(folder, { recursive: true, force: true });
    }
  }

  /** Has each hop end at its next unit, and waits for that. */
  async drain(): Promise<void> {
    this.isLeaving = true;
    while (this.uplinks.size > 0) await sleep(20);
  }

  private check({ plan, skillDigest }: QueuedHop, settings: Settings): void {
    const { workspace, offer } = this.own;
    if (runsCommands(plan) && !offer.runsCommands)
      throw new InputError(t`it may not run commands. Start it with --allow-commands.`);
    if (needsBoardsDisk(plan)) throw new InputError(t`the subtask needs the board's own disk.`);
    if (plan.command) return;
    const catalog = loadCatalog(workspace, settings);
    const skill = catalog.get(plan.skill ?? '');
    if (digestWithScripts(skill, catalog) === skillDigest) return;
    throw new InputError(
      t`its skill ${skill.name} (${skill.dir}), a script of it or a skill that it uses is not the board's. Copy it over.`,
    );
  }
}
