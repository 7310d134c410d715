import { fitValue } from '../results/fields.js';
import { isUrl } from '../sources/source.js';
import { isTable } from '../sources/tables.js';
import { t } from '../system/language.js';
import { fold } from '../system/text.js';
import type { PlanSubtask } from './plan-file.js';

/** What is wrong with the keys for records and rows. `sources` are its files and URLs. */
export function fieldProblems(subtask: PlanSubtask, sources: string[]): string[] {
  const { fields, each, batch, records, count_by: counted, command } = subtask;
  const isByRow = each === 'row';
  const names = Object.keys(fields ?? {});
  const notTable = isByRow && !command && sources.find((source) => !isUrl(source) && !isTable(source));
  const problems = [
    isByRow && !subtask.sources?.length && t`each: row needs a table to read. Add sources.`,
    notTable &&
      t`each: row reads CSV, TSV, spreadsheets and JSON Lines, and ${notTable} is none. Give it a subtask of its own.`,
    isByRow &&
      subtask.write_to &&
      t`write_to: makes a file of each source, not of each row. Remove it or \`each: row\`.`,
    batch && !isByRow && t`batch: counts rows. Add \`each: row\`, or remove it.`,
    records && !fields && t`records: needs \`fields\`, which say what a record holds.`,
    counted && !fields && t`count_by: needs \`fields\`. Items are always counted.`,
    fields && names.length === 0 && !isByRow && t`fields: is empty. Name one, as in {amount: number}.`,
    ...(['format', 'delivery'] as const).map(
      (key) => fields && subtask[key] && t`${key}: cannot go with \`fields\`, whose data is records. Keep one.`,
    ),
    fields && subtask.write_to && t`write_to: cannot go with \`fields\`. To write records to a file, set \`output\`.`,
    // With rows it may be a column, which is known once the table is read.
    ...(isByRow ? [] : (counted ?? [])).map(
      (name) => fields && !names.includes(name) && t`count_by: "${name}" is none of ${names.join(', ')}.`,
    ),
    ...Object.entries(fields ?? {}).flatMap(([name, field], index) => [
      !/^[^\s_](?:.*\S)?$/.test(name) && t`fields: "${name}" is empty, or starts with _ or a space. Rename it.`,
      names.findIndex((other) => fold(other) === fold(name)) < index &&
        t`fields: "${name}" is there twice, in another letter case. Rename one.`,
      ...(field.choices ?? []).map(
        (choice) =>
          (fitValue(field, choice) ?? undefined) === undefined &&
          t`fields: the choice "${choice}" of ${name} is not of the type ${field.type}. Change one of them.`,
      ),
    ]),
  ];
  return problems.filter((problem): problem is string => typeof problem === 'string' && problem !== '');
}
