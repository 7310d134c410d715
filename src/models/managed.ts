import { setTimeout as sleep } from 'node:timers/promises';
import type { NewRecord } from '../journal/records.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { redact } from '../system/secrets.js';
import { outsideTimeLimits } from '../system/time-limit.js';
import type { Settings } from '../workspace/settings.js';
import type { Connection } from './connect.js';
import { serverIdOf } from './endpoint.js';
import { timed } from './gate/call-timer.js';
import { Gate, type GateOptions } from './gate/gate.js';
import { type Model, type ModelReply, type ModelRequest, UnusableReply, type Usage } from './model.js';
import { recordOf } from './prices.js';
import type { CallBudget } from './reservations.js';
import type { Slots } from './slots.js';

type KeptReply = Pick<ModelReply, 'text' | 'isCutOff'> & Partial<Pick<ModelReply, 'toolCalls'>>;

/** A cache of earlier replies. */
export interface ReplyMemory {
  recall(request: ModelRequest): KeptReply | undefined;
  /** Throws a `Fault` if the reply is of no use. */
  keep(request: ModelRequest, reply: KeptReply): void;
}

export interface CallRules {
  settings: Settings;
  memory?: ReplyMemory;
  /** Retries the network faults that the gate does not wait for, with the breaker's limit and wait. Subagents omit it, because their supervisor retries. */
  retry?: { onNotice?(text: string): void };
  /** Without one, a throttled call fails, as does a call to a server that is down. */
  gate?: GateOptions;
  slots?: Slots;
  budget?: CallBudget;
  /** Gets each call that was paid for. */
  charge?(call: NewRecord<'model_call'>): void;
}

/** The one way to call a model. In order, a call is recalled, retried, given a slot, budgeted, paced and metered. */
export function managed(model: Connection, rules: CallRules): Model {
  const { settings, memory, retry, slots, budget, charge } = rules;
  const gate =
    rules.gate &&
    new Gate(model.endpoint, {
      onWait: (wait) => wait && retry?.onNotice?.(wait.text),
      ...rules.gate,
      send: metered,
      beforeResend: () => budget?.check(model.endpoint),
      firstPauseMs: settings.breaker.network_wait_seconds * 100,
      waits: slots?.waits,
    });
  const server = serverIdOf(model.endpoint);

  async function remembered(request: ModelRequest): Promise<ModelReply> {
    if (!memory) return retried(request);
    const known = memory.recall(request);
    if (known) return { toolCalls: [], ...known, usage: { input: 0, output: 0 } };
    const reply = await retried(request);
    memory.keep(request, reply);
    // Redacted as in the journal, so that the next prompt is the same after a restart.
    return { ...reply, text: redact(reply.text) };
  }

  async function retried(request: ModelRequest): Promise<ModelReply> {
    const { limit, network_wait_seconds: waitSeconds } = settings.breaker;
    for (let attempt = 1; ; attempt++) {
      try {
        return await admitted(request);
      } catch (error) {
        if (!retry || !(error instanceof Fault) || error.kind !== 'network' || attempt >= limit) throw error;
        const waitMs = error.retryAfterMs ?? waitSeconds * 1000;
        retry.onNotice?.(t`${error.message} Try ${attempt + 1} of ${limit} starts in ${Math.ceil(waitMs / 1000)} s.`);
        await sleep(waitMs, undefined, { signal: request.signal }).catch(() => request.signal?.throwIfAborted());
      }
    }
  }

  /** The slot is taken first and freed last, because other processes count held slots as calls not yet charged. */
  async function admitted(request: ModelRequest): Promise<ModelReply> {
    const { signal } = request;
    const freeSlot = slots && (await outsideTimeLimits(signal, slots.take(signal)));
    try {
      const release = budget && (await outsideTimeLimits(signal, budget.reserve(request, model.endpoint)));
      return await (gate?.pass(request) ?? timed(metered, request, model.endpoint)).finally(release);
    } finally {
      freeSlot?.();
    }
  }

  async function metered(request: ModelRequest): Promise<ModelReply> {
    const reply = await model.complete(request).catch((error: unknown) => {
      if (error instanceof UnusableReply) meter(error.usage);
      throw error;
    });
    meter(reply.usage);
    return reply;
  }

  function meter(usage: Usage): void {
    charge?.({ ...recordOf(settings, model.endpoint, usage), server });
  }

  return { name: model.name, contextTokens: model.contextTokens, complete: remembered };
}
