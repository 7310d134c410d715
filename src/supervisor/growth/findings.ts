import { readStanding } from '../../board/claims.js';
import type { PlannedSubtask } from '../../board/subtask.js';
import { readTable } from '../../board/table-data.js';
import { variableFor } from '../../planner/rules/templates.js';
import { parseResult } from '../../results/items.js';
import { itemKey } from '../../results/names.js';
import { cellText } from '../../results/table.js';
import { isUrl } from '../../sources/source.js';

const SOURCE_FIELD = /^(url|link|source|path|file(_?name)?|location|网址|链接|路径|文件)$/i;
const URL_IN_TEXT = /https?:\/\/[^\s<>"`|“”「」，。；、（）]*[^\s<>"`|“”「」，。；、（）.,;:!?'*)\]]/i;
/** `a-b.js` and `ab.js` are two files, though they would be one item. */
const IS_EXACT = /^\S*[/\\._-]\S*$/;

/** An item or a record. */
export interface Finding {
  /** What stands for it in a template, or the source that it names. */
  value: string;
  /** Equal for two findings of one thing. */
  identity: string;
  isRecord: boolean;
  /** By `variableFor('', name)`. An item has a name and a note. */
  fields: Map<string, string>;
}

/** In plan order, with repeats. A record that lacks the value is no finding. */
export function* findingsIn(
  finders: PlannedSubtask[],
  wanted: { field?: string; isSource: boolean },
): Generator<Finding> {
  for (const finder of finders) {
    const { table } = readTable(finder) ?? {};
    const names = table ? [...Object.keys(table.fields), ...table.columns] : [];
    const usual = (wanted.isSource && names.find((name) => SOURCE_FIELD.test(name))) || (names[0] ?? 'name');
    for (const cells of table ? table.records.map(({ cells }) => cells) : itemsOf(finder)) {
      const fields = new Map(
        Object.entries(cells).map(([name, cell]) => [variableFor('', name), cellText(cell).trim()]),
      );
      const written = fields.get(variableFor('', wanted.field ?? usual)) ?? '';
      // A link's address is in its item's note.
      const isTitle = wanted.isSource && !table && !wanted.field && !isUrl(written) && !IS_EXACT.test(written);
      const value = (isTitle && URL_IN_TEXT.exec(`${written} ${cells.note}`)?.[0]) || written;
      const identity = wanted.isSource
        ? withoutFragment(value)
        : table || IS_EXACT.test(value)
          ? value
          : itemKey(value);
      if (value) yield { value, identity, isRecord: table !== undefined, fields };
    }
  }
}

function* itemsOf(finder: PlannedSubtask): Generator<Record<string, unknown>> {
  for (const { text } of readStanding(finder))
    for (const { name, note } of parseResult(text).items) yield { name, note };
}

const withoutFragment = (source: string): string => (isUrl(source) ? source.replace(/#.*/, '') : source);
