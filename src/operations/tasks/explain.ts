import * as z from 'zod';
import type { RecordKey } from '../../board/record-key.js';
import { hasModel, noModel } from '../../models/connect.js';
import { jsonIn } from '../../models/reply-json.js';
import { removeSlots } from '../../models/slots.js';
import { type Reading, recordAt } from '../../report/gather.js';
import { reportModel } from '../../report/report-model.js';
import { Quotable } from '../../results/quotable.js';
import { own } from '../../results/records.js';
import type { Explained } from '../../results/table.js';
import { cellOf, cellText } from '../../results/table.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { clip } from '../../system/text.js';
import type { Workspace } from '../../workspace/paths.js';
import { loadSettings } from '../../workspace/settings.js';
import { fillTemplate } from '../../workspace/templates.js';

const replySchema = z.object({ quote: z.string() });

/**
 * Rows are labelled with no quotations, which would multiply the length of every reply. This asks for one row's
 * afterwards. The call is on the project's account and is journalled, so asking again costs nothing.
 */
export async function explain(
  workspace: Workspace,
  reading: Reading,
  key: RecordKey,
  name: string,
): Promise<Explained> {
  const { project, keyed, record } = recordAt(reading, key);
  const { columns, fields } = keyed.table;
  const field = own(fields, name);
  if (!field || columns.length === 0) throw new InputError(t`"${name}" is not a field of a table of rows.`);
  if (!hasModel(loadSettings(workspace))) throw new InputError(noModel());
  const cells = columns.map((column) => [column, cellText(cellOf(record, column))] as const);
  const content = fillTemplate('prompts/row-quotation.md', {
    goal: clip(keyed.subtask.plan?.goal ?? '', 500),
    name,
    description: field.description,
    value: JSON.stringify(cellOf(record, name)),
    row: JSON.stringify(Object.fromEntries(cells)),
  });
  const { $schema: _, ...schema } = z.toJSONSchema(replySchema);
  const { text } = await reportModel(workspace, project)
    .complete({ messages: [{ role: 'user', content }], schema, temperature: 0 })
    .finally(() => removeSlots(workspace, project.name));
  const quote = clip((replySchema.safeParse(jsonIn(text)).data?.quote ?? text).trim(), 1000);
  return { quote, isFound: cells.some(([, cell]) => new Quotable([cell]).find(quote) !== undefined) };
}
