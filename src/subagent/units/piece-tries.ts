import { WHOLE_TASK } from '../../board/data-file.js';
import { withRow } from '../../board/gaps.js';
import { firstKeyOf, type Source } from '../../board/subtask.js';
import { splitStep } from '../../engine/step-error.js';
import { isBundled } from '../../skills/catalog.js';
import type { Unread } from '../../sources/document.js';
import { describePlaces } from '../../sources/place.js';
import { reasonOf } from '../../sources/preview.js';
import { digestOf } from '../../system/digest.js';
import { Fault } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { clip, oneLine } from '../../system/text.js';
import { fateOf, GapsInARow, isOfInput, TRIES_IN_ORDER, type UnitFailure } from './failure-policy.js';
import type { HopEnding } from './hop-ending.js';
import { batchOf } from './parts.js';
import { hasEffects } from './recipe.js';
import { firstRunIdOf, type HopKit, type Piece, type PieceRunner, pieceRunner, runIdOf } from './unit-runner.js';
import { hasIndependentParts } from './width.js';

const SMALLEST_PART_TOKENS = 100;

type Tried = { piece: Piece; run: string; wasAlone: boolean };

/** Runs each piece in its turn, as often as can help, until it is finished, is a gap, or ends the hop. */
export class PieceTries {
  private readonly runPiece: PieceRunner;
  private readonly inARow = new GapsInARow();
  /** The runs that have failed alone since the last success. */
  private readonly failedAlone = new Set<string>();
  private readonly startedAt = performance.now();
  private readonly runsAtStart: number;
  private gaps = 0;

  constructor(
    private readonly kit: HopKit,
    private readonly ending: HopEnding,
  ) {
    this.runPiece = pieceRunner(kit);
    this.runsAtStart = kit.ledger.runs;
  }

  /** Sources that have failed go last, so that one of them cannot hold up the others. A sample keeps to the first. */
  inTurn<Entry extends { source: Source }>(entries: Entry[]): Entry[] {
    const { assignment, history, queue } = this.kit;
    if (!history.hasFailures || assignment.brief.sample) return entries;
    const failuresOf = ({ source }: Entry) => history.failuresOf(source.location);
    if (queue.width > 1) return entries.toSorted((a, b) => failuresOf(a).count - failuresOf(b).count);
    // Once one source has lost its place, the next that fails need not use up the breaker to lose its own.
    const isOrderKept = entries.every((entry) => failuresOf(entry).tries < TRIES_IN_ORDER);
    return isOrderKept ? entries : entries.toSorted((a, b) => failuresOf(a).tries - failuresOf(b).tries);
  }

  /** Between units is the place to stop: for a sample, for a worker that is leaving, and well before the time-out. */
  mayStart(position: number): boolean {
    const { assignment, ledger } = this.kit;
    const { brief, task, host } = assignment;
    if (this.ending.isStopping) return false;
    const isLate = performance.now() - this.startedAt > (task.timeout_seconds * 1000) / 2;
    if (brief.sample && ledger.runs + this.gaps >= brief.sample) {
      const next = t`The sample of ${brief.sample} is finished. Spawn again for the rest.`;
      this.ending.stop({ position, claim: { tag: 'partial', cause: 'sample', next } });
    } else if ((isLate || host.isLeaving) && ledger.runs > this.runsAtStart) {
      this.ending.stop({ position, claim: { tag: 'autopilot' } });
    }
    return !this.ending.isStopping;
  }

  /** Starts the work on each entry, side by side where it may. It takes the next only when there is room for it. */
  async each<Entry>(entries: Iterator<Entry>, work: (entry: Entry) => Promise<void>): Promise<void> {
    const { assignment, queue, skill, ledger } = this.kit;
    const mayOverlap = queue.width > 1 && hasIndependentParts(assignment.task, skill);
    let running = 0;
    let onEnd = (): void => {};
    const untilFewerThan = async (count: number): Promise<void> => {
      while (running >= count) await new Promise<void>((resolve) => (onEnd = resolve));
    };
    while (!this.ending.isStopping) {
      const { done, value } = entries.next();
      if (done) break;
      const room = mayOverlap && ledger.runs > 0 ? 2 * queue.width : 1;
      running++;
      void work(value)
        .catch(this.ending.onError)
        .then(() => {
          running--;
          onEnd();
        });
      await untilFewerThan(room);
    }
    await untilFewerThan(1);
  }

  /** `too_long` if the piece should be cut into parts of `smaller` tokens, and `split` if its rows should be halved. */
  async run(piece: Piece, smaller = 0): Promise<'too_long' | 'split' | undefined> {
    const { history, queue } = this.kit;
    const { key, position = 0 } = piece.whole;
    const known = key === WHOLE_TASK ? undefined : history.gapOf(runIdOf(this.kit, piece));
    if (known !== undefined) return void this.addGap(piece, known, piece.rows ? 0 : 1);
    for (;;) {
      const next = await queue.runPiece(position, async (wasAlone) => {
        if (!this.mayStart(position)) return undefined;
        const run = runIdOf(this.kit, piece);
        const { claim, failure, misfit } = (await this.runPiece(piece, run)) ?? {};
        if (misfit !== undefined) return this.onMisfit({ piece, run, wasAlone }, misfit);
        if (failure?.kind === 'too_long' && smaller >= SMALLEST_PART_TOKENS) return 'too_long';
        if (failure) return this.onFailure({ piece, run, wasAlone }, failure);
        this.failedAlone.clear();
        if (!claim) return void queue.onSuccess();
        const isQuestion = queue.width > 1 && key !== WHOLE_TASK && claim.tag !== 'autopilot' && !claim.cause;
        const named = isQuestion ? { ...claim, next: t`${key}: ${claim.next}` } : claim;
        return void this.ending.stop({ position, run, claim: named });
      });
      if (next !== 'again') return next;
    }
  }

  onUnreadable({ key, position }: { key: string; position: number }, fault: Fault): void {
    this.kit.history.recordUnreadable(key, reasonOf(fault, key));
    this.ending.addGap(position, fault);
    // It cost nothing, so it neither adds to a row of gaps nor ends one.
    this.inARow.add({ start: `${position}:0`, end: `${position + 1}:0`, count: 0 });
  }

  /** What a source's text lacks, such as its scanned pages. */
  onUnread({ key, position }: { key: string; position: number }, gaps: Unread[]): void {
    const { history } = this.kit;
    for (const { reason, pages } of gaps) {
      const run_id = digestOf(
        `${firstKeyOf(this.kit.assignment.task, { key, position })} ${this.kit.ledger.restartsOf(key)} ${reason}`,
      );
      if (history.gapOf(run_id) === undefined)
        history.recordFailure({ source: key, run_id, reason, pages, tries: 1, is_final: true });
      this.ending.addGap(position, new Fault('permanent', t`${key}: ${reason}`));
    }
  }

  onUnreadableRow(piece: Piece, reason: string): void {
    const { history } = this.kit;
    const failed = {
      source: piece.whole.key,
      run_id: runIdOf(this.kit, piece),
      reason,
      sheet: piece.sheet,
      row: piece.rows?.[0],
    };
    if (history.gapOf(failed.run_id) === undefined) history.recordFailure({ ...failed, tries: 1, is_final: true });
    this.addGap(piece, reason, 0);
  }

  /** A reply that does not fit the fields is repaired once. */
  private onMisfit(tried: Tried, problem: string): 'again' | 'split' | undefined {
    const { assignment, history, skill } = this.kit;
    const firstRun = firstRunIdOf(this.kit, tried.piece);
    if (history.refusalOf(firstRun).reason !== undefined || hasEffects(assignment.task, skill))
      return this.onFailure(tried, { kind: 'other', blame: 'input', message: t`${problem}.` });
    history.recordRefusal(firstRun, problem);
    return 'again';
  }

  private onFailure({ piece, run, wasAlone }: Tried, failed: UnitFailure): 'again' | 'split' | undefined {
    const { assignment, history, ledger, queue, settings } = this.kit;
    const { key, position = 0, target } = piece.whole;
    const { blame, ...failure } = failed;
    const tries = history.triesOf(run) + Number(blame !== 'server');
    if (wasAlone) this.failedAlone.add(run);
    const circumstances = {
      tries,
      wasGap: history.wasGap(key, piece.rows?.[0]),
      wasAlone,
      isStreak: this.failedAlone.size >= settings.breaker.limit,
      isOrdered: queue.width === 1,
      hasAnyFinished: ledger.runs > 0,
    };
    // A message may have gone out, and only a person can say whether to go on.
    const fate = assignment.task.delivery ? 'stop' : fateOf(failed, circumstances);
    if (!isOfInput(failed)) queue.onFailure();
    // The skill has worked before, and the server has just answered, so a retry's other gaps need not go alone.
    else if (circumstances.wasGap && circumstances.hasAnyFinished) queue.onReply();

    const isOwn = fate === 'gap' || (blame !== 'server' && failure.kind !== 'permanent');
    if (isOwn && fate !== 'again' && (piece.rows?.length ?? 0) > 1) {
      history.recordBatchSplit(firstRunIdOf(this.kit, piece));
      if (fate !== 'stop') return 'split';
    }
    const { sheet } = piece;
    const { pages, row, where } = placeOf(piece);
    // The name of a step tells a person nothing unless they wrote the skill.
    const reason = where + (isBundled(this.kit.skill) ? splitStep(failure.message).rest : failure.message);
    if (fate === 'gap' || (key !== WHOLE_TASK && failure.kind !== 'permanent'))
      history.recordFailure({ source: key, run_id: run, reason, tries, is_final: fate === 'gap', pages, sheet, row });
    const message =
      key !== WHOLE_TASK && (isOwn || target) ? t`${key}: ${withRow({ sheet, row, reason })}` : failure.message;
    const stop = { position, run, failure: { ...failure, message } };

    if (fate === 'again') return fate;
    if (fate === 'later') this.ending.stopAtTheEnd(stop);
    else if (fate === 'stop') this.ending.stop(stop);
    else if (key === WHOLE_TASK) this.ending.stop({ ...stop, failure: { kind: 'permanent', message } });
    // Rows that were gaps before would otherwise block the same table again, at each retry.
    else if (this.addGap(piece, reason, piece.rows && circumstances.wasGap ? 0 : 1) >= settings.breaker.limit) {
      const count = settings.breaker.limit;
      this.ending.stop({ position, failure: { kind: 'other', count, message: this.ending.describeGaps() } });
    }
    return undefined;
  }

  /** Gives the number of gaps in a row. So many point to the model or the skill, and not to the sources. */
  private addGap({ whole, from, to, sheet, rows }: Piece, reason: string, weight = 1): number {
    const { assignment, ledger } = this.kit;
    const { key, position = 0, text = '' } = whole;
    this.gaps += weight;
    const place = position + from / (text.length + 1);
    this.ending.addGap(place, new Fault('permanent', t`${key}: ${withRow({ sheet, row: rows?.[0], reason })}`));
    // Once the skill has worked, it takes a batch of rows to count as much as a source.
    const count = rows && ledger.runs > 0 ? weight / batchOf(assignment.task) : weight;
    const end = to < text.length ? `${position}:${to}` : `${position + 1}:0`;
    const inARow = this.inARow.add({ start: `${position}:${from}`, end, count });
    return weight && inARow;
  }
}

/** Where a part is in its source, for a person to find it. */
function placeOf({ whole, from, to, sheet, rows }: Piece): { pages?: number[]; row?: number; where: string } {
  const { text = '', places = [] } = whole;
  if (rows?.length === 1) return { row: rows[0], where: '' };
  if (rows) return { where: t`${describePlaces(rows.map((row) => ({ sheet, row })))}: ` };
  if (to - from === text.length) return { where: '' };
  const within = places.filter((place) => place.from < to && place.to > from);
  const [first] = within;
  // Numbers say where a part is only if they all count the same thing.
  if (
    !first ||
    within.some(
      (one) => one.sheet !== first.sheet || one.attachment !== first.attachment || !(one.page ?? one.slide ?? one.row),
    )
  )
    return { where: t`the part that begins "${clip(oneLine(text.slice(from, from + 200)), 40)}": ` };
  const pages = first.page && !first.attachment ? within.flatMap(({ page }) => page ?? []) : undefined;
  return { pages, where: t`${describePlaces(within)}: ` };
}
