import { estimateTokens } from '../../models/tokens.js';
import { recordLine } from '../../results/records.js';
import type { Document, Span } from '../../sources/document.js';
import { batchOf, TOKENS_PER_VALUE } from '../units/parts.js';
import type { PieceTries } from '../units/piece-tries.js';
import type { WholeUnit } from '../units/unit-files.js';
import { commit, firstRunIdOf, type HopKit, type Piece, type Result } from '../units/unit-runner.js';
import { digestOfRow, type Known } from './earlier-records.js';
import type { RecordAsks } from './record-asks.js';
import type { Answer, Filled } from './record-form.js';

type Table = WholeUnit & Document;
type RowSpan = Span & { row: number };

interface Row extends RowSpan {
  input: Record<string, unknown>;
  known?: Known;
  /** False if all its fields are known. Such a row may stand between those of a batch, and is not sent. */
  isAsked: boolean;
}

/** Bounds a unit of data, however few of its rows are asked about. */
const MOST_ROWS_IN_UNIT = 1000;

/**
 * Takes one table's unfinished rows through the skill in batches. Rows that a reply leaves out are asked for again,
 * and a batch that fails is halved until the row at fault is alone.
 */
export class RowLoop {
  constructor(
    private readonly kit: HopKit,
    private readonly table: Table,
    private readonly given: { tries: PieceTries; asks?: RecordAsks; tokens: number; onProgress(): void },
  ) {}

  async run(): Promise<void> {
    if (this.table.places.length === 0) return this.commitKnown([]);
    await this.each(this.batches());
  }

  private each(batches: Iterable<Row[]>): Promise<void> {
    return this.given.tries.each(this.inTurn(batches), (rows) => this.one(rows));
  }

  /** Batches that have failed go last, so that one of them cannot hold up the others. */
  private *inTurn(batches: Iterable<Row[]>): Generator<Row[]> {
    const { history } = this.kit;
    const failed: Row[][] = [];
    for (const rows of batches) {
      if (history.wasGap(this.table.key, rows[0]?.row) || history.hasFailed(this.idOf(rows))) failed.push(rows);
      else yield rows;
    }
    yield* failed;
  }

  /** They are cut at fixed counts of rows to ask about, so that the cuts do not depend on which batches have finished. */
  private *batches(): Generator<Row[]> {
    const { assignment, ledger, history } = this.kit;
    const { table, given } = this;
    const size = batchOf(assignment.task);
    const holes = ledger.holesIn(table).reverse();
    const perRow = TOKENS_PER_VALUE * Object.keys(assignment.task.fields ?? {}).length;
    let batch: Row[] = [];
    let [tokens, kind, asked] = [0, '', 0];
    for (const place of table.places as RowSpan[]) {
      const row = this.rowAt(place);
      if (row.isAsked) asked++;
      while ((holes.at(-1)?.to ?? Number.POSITIVE_INFINITY) <= row.from) holes.pop();
      if ((holes.at(-1)?.from ?? Number.POSITIVE_INFINITY) > row.from) continue;
      const isAlone = row.problem || history.wasGap(table.key, row.row);
      const rowKind = row.isAsked ? `${Math.ceil(asked / size)} ${isAlone ? row.row : row.known?.names}` : kind;
      const rowTokens = row.isAsked ? estimateTokens(table.text.slice(row.from, row.to)) + perRow : 0;
      const isFull = tokens + rowTokens > given.tokens || batch.length === MOST_ROWS_IN_UNIT;
      const isNext = batch.at(-1)?.to === row.from && batch.at(-1)?.sheet === row.sheet;
      if (batch.length > 0 && (rowKind !== kind || !isNext || isFull)) {
        yield* withKnownEndsApart(batch);
        [batch, tokens] = [[], 0];
      }
      batch.push(row);
      [tokens, kind] = [tokens + rowTokens, rowKind];
    }
    yield* withKnownEndsApart(batch);
  }

  private rowAt(place: RowSpan): Row {
    const { asks } = this.given;
    const { key, text } = this.table;
    const input = JSON.parse(text.slice(place.from, place.to));
    if (place.problem || !asks) return { ...place, input, isAsked: true };
    const known = asks.earlier.ofRow(asks.made.basis, input, key, place.row);
    return { ...place, input, known, isAsked: asks.missingFrom(known).length > 0 };
  }

  private async one(rows: Row[]): Promise<void> {
    const { history } = this.kit;
    const { tries, asks, onProgress } = this.given;
    const [first] = rows as [Row];
    if (first.problem) return tries.onUnreadableRow(this.pieceOf(rows), first.problem);
    if (!first.isAsked) return this.commitKnown(rows);

    const id = this.idOf(rows);
    const left: Row[][] = [];
    const piece = { ...this.pieceOf(rows), ask: asks && this.askFor(rows, asks, left) };
    if (history.isSplit(id) || (await tries.run(piece)) === 'split') {
      const half = Math.ceil(rows.length / 2);
      left.push(...[rows.slice(0, half), rows.slice(half)].flatMap(withKnownEndsApart));
      const { reason } = history.refusalOf(id);
      if (reason) for (const part of left) this.markRefused(part, reason);
    }
    onProgress();
    if (left.length > 0) await this.each(left);
  }

  /** Reading the reply puts the rows that it does not answer into `left`, unless that is all of them. */
  private askFor(rows: Row[], asks: RecordAsks, left: Row[][]): Piece['ask'] {
    const form = asks.formFor(asks.missingFrom(rows[0]?.known), { isQuoted: false, columns: this.table.columns });
    const key = JSON.stringify(form.rowKey);
    const numbered = ({ from, to }: Row, index: number): string => {
      const cells = this.table.text.slice(from + 1, to).trimEnd();
      return `{${key}:${index + 1}${cells === '}' ? '' : ','}${cells}`;
    };
    const asked = rows.filter(({ isAsked }) => isAsked);
    return {
      form,
      text: asked.map(numbered).join('\n'),
      read: (reply) => {
        const given = form.readRows(reply, asked.length);
        if (given.every(isProblem)) return given[0] as string;
        const answers = rows.map(({ isAsked }) => (isAsked ? given.shift() : undefined));
        return stretchesOf(answers).flatMap(({ from, to }) => {
          const [own, answer] = [rows.slice(from, to), answers[from]];
          if (!isProblem(answer)) return this.resultOf(own, answers.slice(from, to) as (Filled[] | undefined)[]);
          this.markRefused(own, answer);
          left.push(own);
          return [];
        });
      },
    };
  }

  /** These rows have had their first try, so the next request for them is their repair. */
  private markRefused(rows: Row[], reason: string): void {
    const { history } = this.kit;
    const id = this.idOf(rows);
    if (history.refusalOf(id).count === 0) history.recordRefusal(id, reason);
  }

  private commitKnown(rows: Row[]): void {
    commit(this.kit, { whole: this.table }, this.resultOf(rows), { reused: rows[0]?.known && true });
    this.given.onProgress();
  }

  private resultOf(rows: Row[], answers?: (Filled[] | undefined)[]): Result {
    const { asks } = this.given;
    const { from, to } = this.pieceOf(rows);
    const filled = rows.map((row, index) => ({ row, records: asks?.joined(row.known, answers?.[index]) ?? [] }));
    const lines = filled.flatMap(({ row: { row, input }, records }) =>
      records.map((record) => recordLine({ row, input, ...record })),
    );
    const empty = filled.filter(({ records }) => records.length === 0).map(({ row }) => digestOfRow(row.input));
    const reused_rows = answers?.filter((answer) => !answer).length || undefined;
    const header = {
      ...asks?.made,
      columns: this.table.columns,
      rows: rows.length,
      sheet: rows[0]?.sheet,
      reused_rows,
    };
    return { from, to, text: lines.join('\n'), header: empty.length > 0 ? { ...header, empty_rows: empty } : header };
  }

  private pieceOf(rows: Row[]): Piece {
    const [from = 0, to = 0] = [rows[0]?.from, rows.at(-1)?.to];
    return { whole: this.table, from, to, sheet: rows[0]?.sheet, rows: rows.map(({ row }) => row) };
  }

  private idOf(rows: Row[]): string {
    return firstRunIdOf(this.kit, this.pieceOf(rows));
  }
}

const isProblem = (answer?: Answer): answer is string => typeof answer === 'string';

/** The known rows at each end need no call, so they do not wait for one. */
function withKnownEndsApart(rows: Row[]): Row[][] {
  const from = Math.max(
    0,
    rows.findIndex(({ isAsked }) => isAsked),
  );
  const to = rows.findLastIndex(({ isAsked }) => isAsked) + 1;
  return [rows.slice(0, from), rows.slice(from, to), rows.slice(to)].filter((part) => part.length > 0);
}

/** The stretches of neighbours that all have an answer, or all have none. */
function stretchesOf(answers: (Answer | undefined)[]): { from: number; to: number }[] {
  const kinds = answers.map(isProblem);
  const starts = [...kinds.keys()].filter((index) => kinds[index] !== kinds[index - 1]);
  return starts.map((from, index) => ({ from, to: starts[index + 1] ?? answers.length }));
}
