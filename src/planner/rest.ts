import { journalOf } from '../board/events.js';
import { familyName, templateOf } from '../board/links.js';
import { type Project, subtasksOf } from '../board/project.js';
import type { Rest } from '../board/rest.js';
import { hasEnded } from '../board/state.js';
import type { PlannedSubtask } from '../board/subtask.js';
import { TrackedSubtask } from '../board/tracked-subtask.js';
import type { JournalRecord } from '../journal/records.js';
import { costOf, servedAs } from '../models/prices.js';
import { widthOf } from '../subagent/units/width.js';
import { withModel } from '../workspace/model-settings.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import type { Installed } from './check-plan.js';
import { forecastOf } from './rerun.js';
import { type Work, workOf } from './work-left.js';

/** Where only the server knows the price, what a token of output is taken to cost in tokens of input. */
const OUTPUT_WEIGHT = 4;
/** Prompts that differ by less than this factor say nothing of how replies grow with them. */
const LEAST_SPREAD = 1.3;
/** What a hop takes to start and end, which the rest does not repeat for each piece. */
const HOP_SECONDS = 0.5;

type Tracked = TrackedSubtask<PlannedSubtask>;
type Sampled = JournalRecord<'call_sampled'>;

/** The forecast for one subtask. */
interface Share extends Pick<Rest, 'calls' | 'tokens' | 'cost' | 'unpriced_calls'> {
  /** If its pieces ran one after another. */
  workSeconds: number;
  /** As they will run, with nothing else beside them. */
  seconds: number;
  resources: string[];
  server: Settings['model'];
  /** Its sources are unlike those of the sample, which did not show how replies grow. */
  isRough: boolean;
}

/** What the rest of a sampled project will take, from what its sample took. Undefined if no sample has left any. */
export async function forecastRest(
  workspace: Workspace,
  project: Project,
  installed: Installed,
): Promise<Rest | undefined> {
  const { settings, catalog } = installed;
  const all = subtasksOf(workspace, project).map((subtask): Tracked => new TrackedSubtask(subtask));
  const open = all.filter(({ progress }) => !hasEnded(progress.state));
  if (!open.some(({ progress }) => progress.cause === 'sample')) return undefined;
  const { toPay } = await forecastOf(project.subtasks, { ...installed, workspace });
  const sourcesToPay = new Map(toPay.map(({ id, sources }) => [id, sources]));
  const parallel = project.parallel ?? settings.model.parallel;
  const sampled: ((power?: number) => Share)[] = [];
  const unmeasured: string[] = [];
  for (const tracked of open) {
    const { plan } = tracked.subtask;
    if (plan.rule) continue;
    const own = withModel(settings, plan.model);
    const skill = tracked.progress.cause === 'sample' && plan.skill && catalog.find(plan.skill)?.skill;
    const work = skill && (await workOf(tracked, sourcesToPay.get(plan.id) ?? [], own));
    if (skill && work && work.done.pieces > 0)
      sampled.push((power) =>
        shareOf(tracked, work, { settings: own, width: widthOf(plan, skill, { parallel }), power }),
      );
    else unmeasured.push(plan.name);
  }
  const limits = { parallel, concurrency: project.concurrency ?? settings.concurrency };
  const shares = sampled.map((share) => share());
  const extremes = shares.some(({ isRough }) => isRough) && [0, 1].map((power) => sampled.map((share) => share(power)));
  const families = open.flatMap((head) => growthLeft(head, all));
  const rangeOf = (figures: number[]): [number, number] => [Math.min(...figures), Math.max(...figures)];
  return {
    calls: sum(shares, 'calls'),
    tokens: Math.round(sum(shares, 'tokens')),
    cost: sum(shares, 'cost'),
    unpriced_calls: sum(shares, 'unpriced_calls'),
    ...timeOf(shares, limits),
    work_seconds: sum(shares, 'seconds'),
    range: extremes
      ? {
          cost: rangeOf(extremes.map((all) => sum(all, 'cost'))),
          seconds: rangeOf(extremes.map((all) => timeOf(all, limits).seconds)),
        }
      : undefined,
    unmeasured,
    families: families.length > 0 ? families : undefined,
    has_reviews: [project, ...open.map(({ subtask }) => templateOf(subtask.plan))].some(({ acceptance }) =>
      acceptance?.some((criterion) => typeof criterion === 'string'),
    ),
    has_write_up: Boolean(project.synthesis || project.merge_by_meaning),
  };
}

/** A sample makes only a family's first members, and how many others will be found is not known. */
function growthLeft({ subtask: { id, plan } }: Tracked, all: Tracked[]): NonNullable<Rest['families']> {
  if (!plan.rule) return [];
  const { variable, max, repeat } = plan.rule;
  const made = all.filter(
    ({
      subtask: {
        plan: { family },
      },
      progress,
    }) => family?.head === id && !family.is_check && !progress.left_out,
  );
  const more = Math.max(0, (variable ? max : 1) * (repeat?.max ?? 1) - made.length);
  if (!variable && more === 0) return [];
  const spent = made.filter(({ progress }) => progress.state === 'done').map(({ progress }) => progress.spent);
  const mean = (key: 'calls' | 'tokens' | 'cost'): number => sum(spent, key) / spent.length;
  const each = mean('calls') > 0 ? { calls: mean('calls'), tokens: mean('tokens'), cost: mean('cost') } : undefined;
  return [{ name: familyName(plan), made: made.length, more, each }];
}

/** Where the sample does not show it, a list of findings is taken to grow with the prompt to this `power`. */
function shareOf(
  { subtask, progress }: Tracked,
  { done, left }: { done: Work; left: Work },
  { settings, width, power = 0.5 }: { settings: Settings; width: number; power?: number },
): Share {
  const { plan } = subtask;
  const records = [...journalOf(subtask).readNewOf('model_call', 'call_sampled', 'hop_waited')];
  const paid = records.filter((record) => record.type === 'model_call');
  const sampled = records.filter((record) => record.type === 'call_sampled');
  const waits = records.filter((record) => record.type === 'hop_waited');
  const measured = { input: sum(paid, 'input'), output: sum(paid, 'output') };
  const times = left.pieces / done.pieces;

  // Instructions come once for each call, and the rest of a prompt grows with the source.
  const scale = sum(sampled, 'input') / sum(sampled, 'prompt') || 1;
  const textShare = Math.min(1, (scale * done.tokens * paid.length) / done.pieces / measured.input || 0);
  const textGrowth = left.tokens / done.tokens / times;
  const promptGrowth = Number.isFinite(textGrowth) ? 1 + textShare * (textGrowth - 1) : 1;

  // A file is as long as its source, and one record is not.
  const known = plan.write_to ? 1 : plan.fields && plan.records !== 'many' ? 0 : undefined;
  const fitted = done.rows > 0 || paid.length > done.pieces ? undefined : slopeOf(sampled, 'output');
  const rowGrowth = left.rows / done.rows / times;
  const slope = fitted ?? known;
  const byPrompt = slope === undefined ? promptGrowth ** power : 1 + slope * (promptGrowth - 1);
  const replyGrowth = Number.isFinite(rowGrowth) ? rowGrowth : byPrompt;
  const timeSlope = fitted === undefined ? undefined : slopeOf(sampled, 'ms');
  const timeGrowth = timeSlope === undefined ? replyGrowth : 1 + timeSlope * (promptGrowth - 1);

  const rest = { input: measured.input * times * promptGrowth, output: measured.output * times * replyGrowth };
  const served = servedAs(settings);
  const count = Math.max(1, paid.length * times);
  const weigh = ({ input, output }: typeof rest, calls: number): number =>
    calls * ((served && costOf(settings, served, { input: input / calls, output: output / calls })?.cost) ?? 0) ||
    input + OUTPUT_WEIGHT * output;
  const { spent } = progress;
  const isPriced = spent.unpriced_calls === 0;
  const calls = Math.round(paid.length * times);

  const callSeconds = (sum(sampled, 'ms') / 1000 / sampled.length || 0) * paid.length;
  const otherSeconds = Math.max(0, spent.seconds - callSeconds - sum(waits, 'ms') / 1000 - HOP_SECONDS * spent.hops);
  const pieceSeconds = (callSeconds * timeGrowth + otherSeconds) / done.pieces;
  return {
    calls,
    tokens: rest.input + rest.output,
    // From what was charged, which has the sample's share of cached and thinking tokens.
    cost: (isPriced && (spent.cost * weigh(rest, count)) / weigh(measured, paid.length || 1)) || 0,
    unpriced_calls: isPriced ? 0 : calls,
    workSeconds: pieceSeconds * left.pieces,
    // The first piece of a hop goes alone.
    seconds: left.pieces && pieceSeconds * (1 + Math.ceil((left.pieces - 1) / width)),
    resources: plan.resources ?? [''],
    server: settings.model,
    isRough: slope === undefined && done.rows === 0 && (promptGrowth > 2 || promptGrowth < 0.5),
  };
}

/** How a figure grew with the prompt, by least squares: from 0, not at all, to 1, in proportion. */
function slopeOf(calls: Sampled[], figure: 'output' | 'ms'): number | undefined {
  const inputs = calls.map(({ input }) => input);
  if (!(Math.max(...inputs) > LEAST_SPREAD * Math.min(...inputs))) return undefined;
  const [x, y] = [sum(calls, 'input') / calls.length, sum(calls, figure) / calls.length];
  const together = calls.reduce((total, call) => total + (call.input - x) * (call[figure] - y), 0);
  const spread = inputs.reduce((total, input) => total + (input - x) ** 2, 0);
  return Math.max(0, Math.min(1, ((together / spread) * x) / y || 0));
}

/** The time that the tightest limit allows. */
function timeOf(shares: Share[], limits: { parallel: number; concurrency: number }): Pick<Rest, 'seconds' | 'limit'> {
  const bounds = new Map<string, Pick<Rest, 'seconds' | 'limit'>>();
  const add = (limit: Rest['limit'], of: string | undefined, seconds: number): void => {
    const key = `${limit} ${of}`;
    bounds.set(key, { limit, seconds: (bounds.get(key)?.seconds ?? 0) + seconds });
  };
  for (const [index, { seconds, workSeconds, resources, server, calls, tokens }] of shares.entries()) {
    add('work', `subtask ${index}`, seconds);
    for (const resource of resources) add('work', `resource ${resource}`, seconds);
    add('work', 'subagents', seconds / limits.concurrency);
    add('work', 'calls', calls && workSeconds / limits.parallel);
    add('requests_per_minute', server.base_url, (60 * calls) / (server.requests_per_minute ?? Infinity));
    add('tokens_per_minute', server.base_url, (60 * tokens) / (server.tokens_per_minute ?? Infinity));
  }
  return [...bounds.values()].reduce((a, b) => (b.seconds > a.seconds ? b : a), { limit: 'work', seconds: 0 });
}

function sum<Key extends string>(all: Record<Key, number>[], key: Key): number {
  return all.reduce((total, one) => total + one[key], 0);
}
