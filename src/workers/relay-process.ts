import { type ChildProcess, fork } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import type { SubagentProcess } from '../subagent/launch/launcher.js';
import { InputError } from '../system/errors.js';
import { currentLanguage, t } from '../system/language.js';
import { PACKAGE_ROOT } from '../system/package-root.js';
import type { RelaySettings } from './relay.js';
import type { FromRelay, ToRelay } from './relay-main.js';

export type Pools = Extract<FromRelay, { type: 'pools' }>['pools'];

/** A supervisor's handle on a relay process. Only that process loads BullMQ or connects to Redis. */
export class RelayProcess {
  /** Settles when the relay can serve no more. */
  readonly ended: Promise<Error>;
  /** Settles once it has seen which workers there are. */
  readonly opened: Promise<unknown>;
  private readonly child: ChildProcess;
  private readonly events = new EventEmitter();
  private readonly waiting = new Map<string, (message?: FromRelay) => void>();
  private slots = 0;

  constructor(settings: RelaySettings, onPools: (pools: Pools) => void) {
    this.child = fork(join(PACKAGE_ROOT, 'dist/workers/relay.js'), {
      detached: true,
      execArgv: [],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.ended = new Promise<Error>((resolve) => {
      this.child.on('error', resolve).once('disconnect', () => resolve(new Error(t`The relay to the workers died.`)));
      this.child.on('message', (message: FromRelay) => {
        if (message.type === 'failed') resolve(new (message.isInputError ? InputError : Error)(message.message));
        else if (message.type === 'pools') this.events.emit('pools', message.pools);
        else this.waiting.get(`${message.type} ${message.slot}`)?.(message);
      });
    }).finally(() => {
      this.close();
      for (const settle of this.waiting.values()) settle();
    });
    this.events.on('pools', onPools);
    this.opened = Promise.race([once(this.events, 'pools'), this.ended.then((error) => Promise.reject(error))]);
    this.send({ type: 'open', settings, language: currentLanguage() });
  }

  /** Undefined if the relay has ended. */
  async launch(positionOf: (id: string) => number): Promise<SubagentProcess | undefined> {
    const slot = ++this.slots;
    const launched = await this.ask({ type: 'launch', slot }, `launched ${slot}`);
    if (launched?.type !== 'launched') return undefined;
    return {
      process: launched.process,
      run: async (brief) => {
        const order = { brief, position: positionOf(brief.plan.id) };
        const ended = await this.ask({ type: 'run', slot, order }, `ended ${slot}`);
        return { isClean: ended?.type === 'ended' && ended.isClean };
      },
      dismiss: async () => void (await this.ask({ type: 'dismiss', slot }, `ended ${slot}`)),
    };
  }

  /** Disconnects. The relay exits once its current hops have ended. */
  close(): void {
    if (this.child.connected) this.child.disconnect();
    this.child.unref();
  }

  private async ask(message: ToRelay, reply: string): Promise<FromRelay | undefined> {
    if (!this.child.connected) return undefined;
    this.send(message);
    return new Promise<FromRelay | undefined>((resolve) => this.waiting.set(reply, resolve)).finally(() =>
      this.waiting.delete(reply),
    );
  }

  private send(message: ToRelay): void {
    this.child.send(message, () => {});
  }
}
