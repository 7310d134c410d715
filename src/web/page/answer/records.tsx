import type { JSX } from 'preact';
import type { ShownValue, TablePage } from '../../../views/answer/table-page.js';
import { openDialog } from '../dialog.js';
import { useRoute } from '../route.js';
import { words } from '../words/answer.js';
import { Cell, type CellName } from './cell.js';
import { narrow } from './selection.js';

const ARROWS: Record<string, 'previousElementSibling' | 'nextElementSibling'> = {
  ArrowUp: 'previousElementSibling',
  ArrowDown: 'nextElementSibling',
};

/** A page of a table. The fields' values are buttons, and the input's cells are text. */
export function Records({ project, name, page }: { project: string; name: string; page: TablePage }): JSX.Element {
  const { columns, fields, rows } = page;
  return (
    <div class="records">
      <table class="card" aria-label={words.table(name)}>
        <thead>
          <tr>
            {[...columns, ...fields].map((column) => (
              <Heading key={column} column={column} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ key, inputs, values }) => (
            <tr key={JSON.stringify(key)}>
              {inputs.map((text, index) => (
                <td key={columns[index]} data-column={columns[index]} class={text.length > 30 ? 'long' : undefined}>
                  {text}
                </td>
              ))}
              {fields.map((field, index) => (
                <td key={field} data-column={field} class="field">
                  <Value name={{ project, key, field }} value={values[index] as ShownValue} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p class="empty">{words.noMatch}</p>}
    </div>
  );
}

/** It sorts up, then down, and then not at all. */
function Heading({ column }: { column: string }): JSX.Element {
  const route = useRoute();
  const order = route.sort === column ? (route.order === 'down' ? 'descending' : 'ascending') : undefined;
  const next =
    order === 'descending' ? { sort: undefined, order: undefined } : { sort: column, order: order && 'down' };
  return (
    <th aria-sort={order}>
      <button type="button" class="plain" onClick={() => narrow(next)}>
        {column}
      </button>
    </th>
  );
}

function Value({ name, value: { text, mark, was } }: { name: CellName; value: ShownValue }): JSX.Element {
  return (
    <button
      type="button"
      class="plain value"
      aria-haspopup="dialog"
      onClick={() => openDialog(name.field, <Cell name={name} />, words.close)}
      onKeyDown={moveInColumn}
    >
      <span class={text === null ? 'quiet' : undefined}>{text ?? words.notStated}</span>
      {mark && (
        <small class={mark}>
          {' '}
          {mark === 'corrected' ? words.correctedFrom(was ?? words.notStated) : words.marks[mark]}
        </small>
      )}
    </button>
  );
}

function moveInColumn(event: KeyboardEvent): void {
  const [cell, toward] = [(event.currentTarget as Element).closest('td'), ARROWS[event.key]];
  const next = toward && cell?.parentElement?.[toward]?.children[cell.cellIndex]?.querySelector('button');
  if (!next) return;
  event.preventDefault();
  next.focus();
}
