import { basename } from 'node:path';
import { appendCorrections, type Correction, readCorrections } from '../../board/corrections.js';
import type { KeyedRecords, RecordKey } from '../../board/record-key.js';
import { valueText } from '../../report/cells.js';
import { type Reading, recordAt } from '../../report/gather.js';
import { WORDS } from '../../report/words.js';
import { describeMisfit, fitValue, type Value } from '../../results/fields.js';
import { keyFor } from '../../results/records.js';
import { cellOf, cellText, type TableRecord } from '../../results/table.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { commandLine, type Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';
import { readNamedProject } from './results.js';

const LONGEST_VALUE = 10_000;

/** All that is given must hold for a record. `where` is about the cells as the data file has them. */
export interface RecordChoice {
  subtask?: string;
  source?: string;
  sheet?: string;
  row?: number;
  where?: Record<string, string>;
}

/** By field, its value as a person typed it. Undefined takes the correction back. */
export type CellChanges = [field: string, value: string | undefined][];

export interface Corrected {
  project: string;
  file: string;
  changes: { field: string; from: Value; to: Value }[];
  report: string;
}

/** Corrects cells of one record. The data file keeps what was written, and all that reads the results uses these. */
export function correct(
  workspace: Workspace,
  { project, changes, ...choice }: { project?: string; changes: CellChanges } & RecordChoice,
): Corrected {
  const reading = readNamedProject(workspace, project);
  return correctRecord(workspace, reading, chosenIn(reading, choice), changes);
}

/** For a caller that has read the project already. */
export function correctRecord(workspace: Workspace, reading: Reading, key: RecordKey, changes: CellChanges): Corrected {
  const { project, keyed, record } = recordAt(reading, key);
  const { fields } = keyed.table;
  const standing = readCorrections(workspace, project)
    .standing.filter((one) => one.subtask === key.subtask && one.of === key.of && keyed.find(one) === record)
    .sort((a, b) => a.line - b.line);
  const lines: Correction[] = [];
  const made = changes.map(([name, typed]) => {
    const field = keyFor(fields, name);
    const shape = field === undefined ? undefined : fields[field];
    if (field === undefined || !shape)
      throw new InputError(
        t`"${name}" is not a field of ${key.subtask}. Correct one of: ${Object.keys(fields).join(', ')}`,
      );
    if ((typed?.length ?? 0) > LONGEST_VALUE)
      throw new InputError(t`${field} is over ${LONGEST_VALUE} characters. Shorten it.`);
    const was = cellOf(record, field) as Value;
    const to = typed === undefined ? was : fitValue(shape, typed);
    if (to === undefined) throw new InputError(t`${describeMisfit(field, shape, typed, t`empty`)}.`);
    const earlier = standing.filter((one) => one.field === field);
    if (typed === undefined && earlier.length === 0) throw new InputError(t`${field} has no correction to undo there.`);
    const source = keyed.sourceOf(record);
    // An earlier one has its own key, if its row has moved since.
    for (const { subtask, of, row, nth } of to === was ? earlier : [])
      lines.push({ subtask, source, of, row, nth, field });
    const file_digest = record.row === undefined ? record.origin?.fileDigest : undefined;
    if (to !== was) lines.push({ ...keyed.keyOf(record), source, field, value: to, was, file_digest });
    const last = earlier.at(-1)?.value;
    return { field, from: last === undefined ? was : last, to };
  });
  if (lines.length === 0) throw new InputError(t`That is the value that it has already.`);
  const file = appendCorrections(workspace, project, lines);
  const command = commandLine(workspace, 'tasks', 'aggregate', project.name);
  const shown = (value: Value): string =>
    value === null ? valueText(value, WORDS[project.language]) : JSON.stringify(value);
  const report = fillTemplate(`${project.language}/corrected.md`, { changes: made, shown, file, command });
  return { project: project.name, file, changes: made, report };
}

function chosenIn({ project, records }: Reading, { subtask, source, sheet, row, where = {} }: RecordChoice): RecordKey {
  if (records.size === 0)
    throw new InputError(t`${project?.name ?? ''} has no subtask with fields, so it has no cells.`);
  const isChosen = (keyed: KeyedRecords, record: TableRecord): boolean =>
    (row === undefined || record.row === row) &&
    (sheet === undefined || record.sheet === sheet) &&
    (source === undefined || [record.source, keyed.sourceOf(record), basename(record.source ?? '')].includes(source)) &&
    Object.entries(where).every(
      ([name, text]) => cellText(cellOf(record, keyFor(record.cells, name) ?? name)) === text,
    );
  const found = [...records.values()]
    .filter((keyed) => subtask === undefined || [keyed.subtask.name, keyed.subtask.id].includes(subtask))
    .flatMap((keyed) =>
      keyed.table.records.filter((record) => isChosen(keyed, record)).map((record) => ({ keyed, record })),
    );
  const [only] = found;
  if (only && found.length === 1) return only.keyed.keyOf(only.record);
  throw new InputError(
    t`${only ? t`${found.length} records fit` : t`No record fits`}. Choose one with --row (as a spreadsheet numbers it), --source, --sheet, --subtask or --where COLUMN=VALUE.`,
  );
}
