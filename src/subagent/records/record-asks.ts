import { readData, unitsOfAttempt } from '../../board/data-file.js';
import { filesOf } from '../../board/subtask.js';
import type { Fields } from '../../results/fields.js';
import { recordLine } from '../../results/records.js';
import { digestOf } from '../../system/digest.js';
import { runsToReuse } from '../units/earlier-results.js';
import { isReusable } from '../units/recipe.js';
import type { Ask, HopKit, Piece, Result } from '../units/unit-runner.js';
import { digestsOfFields, EarlierRecords, type Known } from './earlier-records.js';
import { type Filled, RecordForm } from './record-form.js';
import { checkValues } from './value-evidence.js';

/** Says what a subtask with fields still has to ask, and turns the answers into its data. */
export class RecordAsks {
  readonly isMany: boolean;
  /** What every unit's header says of how its records were made. */
  readonly made: { basis: string; field_digests: Record<string, string> };
  private readonly forms = new Map<string, RecordForm>();
  private index: { earlier: EarlierRecords; restarts: number } | undefined;

  constructor(
    private readonly kit: HopKit,
    private readonly fields: Fields,
    basis: string,
  ) {
    this.isMany = kit.assignment.task.records === 'many';
    this.made = { basis, field_digests: digestsOfFields(fields) };
  }

  /** From earlier runs, and from what this one made of a source before it was edited. */
  get earlier(): EarlierRecords {
    const { assignment, ledger, skill, catalog } = this.kit;
    if (this.index?.restarts === ledger.restartsInAll) return this.index.earlier;
    const { subtask, task } = assignment;
    const earlier = new EarlierRecords(this.fields, this.isMany);
    const runs = isReusable(task, skill, catalog) ? runsToReuse(assignment) : [];
    for (const { id } of runs ?? []) earlier.add(readData(filesOf(subtask.workspace, id).data));
    if (ledger.restartsInAll > 0) earlier.add(unitsOfAttempt(subtask.files.data, ledger.attempt));
    this.index = { earlier, restarts: ledger.restartsInAll };
    return earlier;
  }

  missingFrom(known: Known | undefined): string[] {
    return Object.keys(this.fields).filter((name) => !known?.names.includes(name));
  }

  formFor(names: string[], shape: { isQuoted: boolean; columns?: string[] }): RecordForm {
    const key = JSON.stringify([names, shape]);
    const fields = Object.fromEntries(Object.entries(this.fields).filter(([name]) => names.includes(name)));
    const form = this.forms.get(key) ?? new RecordForm({ fields, isMany: this.isMany, ...shape });
    this.forms.set(key, form);
    return form;
  }

  /** What was known and what has just been answered, in the order of the fields. */
  joined(known: Known | undefined, fresh?: Filled[]): Filled[] {
    const old = fresh && known?.records[0];
    // With no fields, a row is its own record.
    return (fresh ?? known?.records ?? [{ values: {}, quotes: {} }]).map(({ values, quotes }) => {
      const all = { ...old?.values, ...values };
      const inOrder = Object.keys(this.fields).map((name) => [name, all[name] ?? null]);
      return { values: Object.fromEntries(inOrder), quotes: { ...old?.quotes, ...quotes } };
    });
  }

  /** For a text, or a part of one. A result if nothing is left to ask. */
  ofText({ whole, from, to }: Piece): Ask | Result {
    const { text = '', places = [], hasLines } = whole;
    const basis = digestOf(JSON.stringify([this.made.basis, whole.name, text.slice(from, to)]));
    const known = this.earlier.ofText(basis);
    const resultOf = (records: Filled[], checks: Known['checks']): Result => ({
      from,
      to,
      text: records.map((record) => recordLine({ input: {}, ...record })).join('\n'),
      header: { ...this.made, basis, values: checks },
    });
    const missing = this.missingFrom(known);
    if (missing.length === 0) return resultOf(this.joined(known), known?.checks);
    // Other subtasks' data is no source to quote.
    const isQuoted = whole.source === whole.key;
    const form = this.formFor(missing, { isQuoted });
    return {
      form,
      inputs: { record_form: form.keys },
      read: (reply, alsoRead) => {
        const answer = form.readText(reply);
        if (typeof answer === 'string') return answer;
        if (!isQuoted) return [resultOf(this.joined(known, answer), undefined)];
        const { records, values = [] } = checkValues(
          answer,
          { text, places, hasLines },
          { part: { from, to }, alsoRead },
        );
        return [resultOf(this.joined(known, records), [...(known?.checks ?? []), ...values])];
      },
    };
  }
}
