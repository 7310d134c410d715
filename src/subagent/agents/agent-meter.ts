import type { ModelCall } from '../../board/budget.js';
import type { Usage } from '../../models/model.js';
import { costOf, recordOf, type Served } from '../../models/prices.js';
import type { Settings } from '../../workspace/settings.js';
import type { CallNews } from './agent-output.js';

const FIGURES = ['input', 'output', 'cachedInput', 'cacheWrite', 'thinking', 'cost'] as const;
const NOTHING: Usage = { input: 0, output: 0 };
/** Less is the rounding of two sums of the same prices. */
const LEAST_COST = 0.00001;

function combined(a: Usage, b: Usage, combine: (a: number, b: number) => number): Usage {
  const both = Object.fromEntries(FIGURES.map((name) => [name, combine(a[name] ?? 0, b[name] ?? 0)]));
  return { ...NOTHING, ...both, cost: both.cost || undefined };
}

const added = (a: Usage, b: Usage): Usage => combined(a, b, (x, y) => x + y);

function usageOf({ input, output, cached_input, cache_write, thinking, cost }: ModelCall): Usage {
  return { input, output, cachedInput: cached_input, cacheWrite: cache_write, thinking, cost };
}

/** A program's default model is often newer than the table: `claude-opus-5-6` is priced as 5-5, and so on down to 5. */
function costAsEarlierVersion(settings: Settings, model: string, usage: Usage): number | undefined {
  const [, stem, joint, minor] = /^(.*\d)([-.])(\d)$/.exec(model) ?? [];
  if (!stem) return undefined;
  const earlier = minor === '0' ? stem : `${stem}${joint}${Number(minor) - 1}`;
  return costOf(settings, { model: earlier }, usage)?.cost ?? costAsEarlierVersion(settings, earlier, usage);
}

export interface Metered {
  settings: Settings;
  agent: string;
  /** The subtask's model, or else the agent's name. */
  planned: string;
  /** The program gives its cost when it ends. */
  reportsCost: boolean;
  charge(call: ModelCall): void;
}

/** Charges one run of an agent program: each call once, as it ends, and then what its totals hold besides. */
export class AgentMeter {
  served: Served;
  /** What it has cost is known only when it ends. */
  isCostPending = false;
  private readonly counted = new Set<string>();
  private readonly open = new Map<string, { model?: string; usage: Usage }>();
  private readonly charged = { run: NOTHING, session: NOTHING };
  private totals: { usage: Usage; of: 'run' | 'session' } = { usage: NOTHING, of: 'run' };

  /** `earlier` are the calls that were charged in the session that it resumes. */
  constructor(
    private readonly metered: Metered,
    earlier: ModelCall[],
  ) {
    this.served = { model: earlier.at(-1)?.model ?? metered.planned };
    for (const call of earlier) {
      if (call.call_id) this.counted.add(call.call_id);
      this.charged.session = added(this.charged.session, usageOf(call));
    }
  }

  /** True if that ended a call. */
  note({ id, model, usage = NOTHING, hasEnded }: CallNews): boolean {
    if (this.counted.has(id)) return false;
    const known = this.open.get(id);
    this.open.set(id, { model: model ?? known?.model, usage: combined(known?.usage ?? NOTHING, usage, Math.max) });
    return hasEnded && this.end(id);
  }

  noteTotals(usage: Usage, of: 'run' | 'session'): void {
    this.totals = { usage: of === 'run' ? added(this.totals.usage, usage) : usage, of };
  }

  /** Charges the calls that were cut off, and what the totals hold beyond all that is charged. True if there was any. */
  settle(): boolean {
    for (const id of [...this.open.keys()]) this.end(id);
    const { usage, of } = this.totals;
    const rest = combined(usage, this.charged[of], (total, charged) => Math.max(0, total - charged));
    // The user's own price goes before the program's.
    const isStated = Object.hasOwn(this.metered.settings.prices, this.served.model) && usage.input + usage.output > 0;
    const cost = usage.cost === undefined || isStated ? undefined : (rest.cost ?? 0);
    const hasTokens = rest.input + rest.output > 0;
    if (!hasTokens && (cost ?? 0) < LEAST_COST) return false;
    const call = recordOf(this.metered.settings, this.served, { ...rest, cost });
    this.charge({ ...call, is_correction: (!hasTokens && this.counted.size > 0) || undefined });
    return true;
  }

  private end(id: string): boolean {
    const { settings, planned, reportsCost } = this.metered;
    const { model, usage = NOTHING } = this.open.get(id) ?? {};
    this.open.delete(id);
    if (usage.input + usage.output === 0) return false;
    this.counted.add(id);
    if (model && !Object.hasOwn(settings.prices, planned)) this.served = { model };
    const call = recordOf(settings, this.served, usage);
    // A program that is stopped or killed never gives its cost, so a likely one stands until it does.
    const isLikely = call.cost === undefined && reportsCost;
    const likely = isLikely ? costAsEarlierVersion(settings, this.served.model, usage) : undefined;
    this.isCostPending = isLikely && likely === undefined;
    this.charge({ ...call, call_id: id, ...(isLikely && { cost: likely ?? 0, is_cost_estimate: true }) });
    return true;
  }

  private charge(call: ModelCall): void {
    this.metered.charge({ ...call, agent: this.metered.agent });
    for (const of of ['run', 'session'] as const) this.charged[of] = added(this.charged[of], usageOf(call));
  }
}
