import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { AnswerPage } from '../../../views/answer/answer-page.js';
import type { SentQuery } from '../../protocol.js';
import { addressOf, useRead } from '../api.js';
import { Loaded } from '../frame.js';
import { Paged, usePage } from '../paging.js';
import { linkTo, useRoute } from '../route.js';
import { words } from '../words/answer.js';
import { Chart } from './chart.js';
import { Records } from './records.js';
import { narrow, useOnly } from './selection.js';

type Table = AnswerPage['tables'][number];

/** One of a result's tables at a time: its counts, and its records. */
export function Tables({ tables, ...props }: { project: string; tables: Table[]; version: string }): JSX.Element {
  const route = useRoute();
  const table = tables.find(({ name }) => name === route.table) ?? (tables[0] as Table);
  return (
    <>
      {tables.length > 1 && (
        <nav class="tabs" aria-label={words.tables}>
          {tables.map(({ name }) => (
            <a
              key={name}
              href={linkTo({ project: props.project, tab: 'answer', table: name })}
              aria-current={name === table.name ? 'page' : undefined}
            >
              {name}
            </a>
          ))}
        </nav>
      )}
      {table.counts.length > 0 && (
        <div class="charts">
          {table.counts.map((counts) => (
            <Chart key={`${table.name} ${counts.field}`} counts={counts} />
          ))}
        </div>
      )}
      <Selected key={table.name} table={table} {...props} />
    </>
  );
}

function Selected({ project, table, version }: { project: string; table: Table; version: string }): JSX.Element {
  const { find, only: narrowed, marked, sort, order } = useRoute();
  const { only, toggle } = useOnly();
  const { page } = usePage('page');
  const selection = { project, table: table.name, find, only: narrowed, marked, sort, order };
  const reading = useRead('table', { ...selection, page } as SentQuery<'table'>, version);
  // The last rows stay until the next are there, and with them the control that has the focus.
  const last = useRef(reading.data);
  last.current = reading.error ? undefined : (reading.data ?? last.current);
  const count = last.current?.count ?? table.records;
  return (
    <>
      <div class="toolbar">
        <input
          type="search"
          aria-label={words.find}
          placeholder={words.find}
          value={find ?? ''}
          onInput={({ currentTarget }) => narrow({ find: currentTarget.value || undefined })}
        />
        <select
          aria-label={words.show}
          value={marked ?? ''}
          onChange={({ currentTarget }) => narrow({ marked: currentTarget.value || undefined })}
        >
          <option value="">{words.all}</option>
          <option value="corrected">{words.marks.corrected}</option>
          <option value="doubted">{words.inDoubt}</option>
        </select>
        {only.map(([column, text]) => (
          <button key={column} type="button" aria-pressed onClick={() => toggle(column, text)}>
            {column}: {text ?? words.notStated} ✕
          </button>
        ))}
        <span class="quiet count" aria-live="polite">
          {count === table.records ? words.records(count) : words.someRecords(count, table.records)}
        </span>
        {(['csv', 'xlsx'] as const).map((format) => (
          <a key={format} class="button" href={addressOf('download', { ...selection, format })} download>
            {words.download(format.toUpperCase(), count < table.records ? count : undefined)}
          </a>
        ))}
      </div>
      <p class="quiet">{words.howTo}</p>
      <Loaded reading={{ ...reading, data: last.current }}>
        {(shown) => (
          <Paged
            paging={{ ...shown, onPage: (target) => narrow({ page: target > 0 ? String(target + 1) : undefined }) }}
          >
            <Records project={project} name={table.name} page={shown} />
          </Paged>
        )}
      </Loaded>
    </>
  );
}
