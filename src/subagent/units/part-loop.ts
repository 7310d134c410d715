import { windowOf } from '../../models/window.js';
import type { EvidenceCheck } from '../../results/evidence-check.js';
import type { Document } from '../../sources/document.js';
import { digestOf } from '../../system/digest.js';
import type { RecordAsks } from '../records/record-asks.js';
import { resultsByBasis } from './earlier-results.js';
import { partEnd, partEnds, partTokens } from './parts.js';
import type { PieceTries } from './piece-tries.js';
import type { WholeUnit } from './unit-files.js';
import type { Stretch } from './unit-ledger.js';
import { commit, type HopKit, type Piece } from './unit-runner.js';

export type TextUnit = WholeUnit &
  Document & { position: number; evidence?: EvidenceCheck; ends?: { tokens: number; at: number[] } };

/** Takes a unit's text through the skill, in parts that fit the window. */
export class PartLoop {
  private known: { restarts: number; results: Map<string, string> } | undefined;

  constructor(
    private readonly kit: HopKit,
    private readonly given: { tries: PieceTries; asks?: RecordAsks; basis: string; usesModel: boolean },
  ) {}

  /** Runs a stretch of the text in parts. One that the server finds too long is cut smaller. */
  cover(unit: TextUnit, stretch: Stretch, onCut: () => void): Promise<void> {
    const { ledger, history, settings, queue } = this.kit;
    const roomAt = (from: number) =>
      history.splitAt(unit.recipe, from) ?? { tokens: this.size(), to: unit.text.length };
    let at: number | undefined = stretch.from;
    const next = (): IteratorResult<Stretch> => {
      if (at === undefined) return { done: true, value: undefined };
      const room = roomAt(at);
      const part = { from: at, to: Math.min(stretch.to, room.to, partEnd(unit, at, room.tokens)) };
      at = part.to < stretch.to ? part.to : undefined;
      return { value: part };
    };
    return this.given.tries.each({ next }, async ({ from, to }) => {
      if (to - from < unit.text.length) onCut();
      const tokens = Math.floor(Math.min(roomAt(from).tokens, to - from) / 2);
      const evidenceFor = (result: string, alsoRead: string[]) =>
        unit.evidence?.evidenceFor(result, { from, to }, alsoRead) ?? {};
      const part = to - from < unit.text.length ? this.partAt(unit, from) : undefined;
      if ((await this.runPiece({ whole: unit, from, to, part, evidenceFor }, tokens)) !== 'too_long') return;
      // Once units overlap, a size for all of them would make the cuts depend on which finished first.
      if (queue.width > 1 && ledger.runs > 0) {
        history.recordSplit({ recipe: unit.recipe, from, to, tokens });
        return this.cover(unit, { from, to }, onCut);
      }
      history.recordPartSize({ tokens, window: windowOf(settings.model) });
      at = from;
    });
  }

  async runPiece(piece: Piece, smaller?: number): ReturnType<PieceTries['run']> {
    const ask = this.given.asks?.ofText(piece);
    if (!ask) return this.runUnlessKnown(piece, smaller);
    // Records have their own check of quotations.
    if ('form' in ask) return this.given.tries.run({ ...piece, ask, evidenceFor: undefined }, smaller);
    return void commit(this.kit, { whole: piece.whole }, ask, { reused: true });
  }

  /** A piece that an edit of its source has left as it was keeps its result. */
  private async runUnlessKnown(piece: Piece, smaller?: number): ReturnType<PieceTries['run']> {
    const { whole, from, to } = piece;
    const basis =
      whole.fileDigest && digestOf(JSON.stringify([this.given.basis, whole.name, whole.text?.slice(from, to)]));
    const text = basis && this.kit.ledger.restartsOf(whole.key) > 0 ? this.beforeEdits().get(basis) : undefined;
    if (text === undefined) return this.given.tries.run({ ...piece, basis }, smaller);
    const evidenceFor = (result: string) => piece.evidenceFor?.(result, []) ?? {};
    return void commit(this.kit, { whole, evidenceFor }, { from, to, text }, { basis, reused: true });
  }

  private beforeEdits(): Map<string, string> {
    const { assignment, ledger } = this.kit;
    if (this.known?.restarts !== ledger.restartsInAll)
      this.known = {
        restarts: ledger.restartsInAll,
        results: resultsByBasis(assignment.subtask.files.data, ledger.attempt),
      };
    return this.known.results;
  }

  /** A part that was cut smaller keeps the number of the one that it came from. */
  private partAt(unit: TextUnit, from: number): Piece['part'] {
    const tokens = this.size();
    if (unit.ends?.tokens !== tokens) unit.ends = { tokens, at: partEnds(unit, tokens) };
    const { at } = unit.ends;
    return { number: at.findIndex((end) => end > from) + 1, count: at.length };
  }

  /** In tokens. */
  size(): number {
    const { history, settings } = this.kit;
    if (!this.given.usesModel) return Number.POSITIVE_INFINITY;
    const window = windowOf(settings.model);
    return history.partSize?.window === window ? history.partSize.tokens : partTokens(window);
  }
}
