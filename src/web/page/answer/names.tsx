import type { JSX } from 'preact';
import type { AnswerPage } from '../../../views/answer/answer-page.js';
import { Action } from '../action.js';
import { act } from '../api.js';
import { words } from '../words/answer.js';

/** The items' names, or one field's values. */
interface NameList {
  field?: string;
  names: string[];
}

/** The names that count as one thing, to split, and the others, to join. */
export function Names({ project, page }: { project: string; page: AnswerPage }): JSX.Element {
  const counts = page.tables.flatMap((table) => table.counts).filter(({ isNamed }) => isNamed);
  const lists: NameList[] = [
    { names: page.items.map(({ name }) => name) },
    ...[...new Set(counts.map(({ field }) => field))].map((field) => ({
      field,
      names: counts
        .filter((one) => one.field === field)
        .flatMap(({ values }) => values.flatMap(({ value }) => value ?? [])),
    })),
  ];
  return (
    <>
      {lists.map(({ field, names }) => {
        const merges = page.merges.filter((group) => group.field === field);
        if (names.length < 2 && merges.length === 0) return null;
        return (
          <section key={field ?? ''} class="card stack" aria-label={words.names(field)}>
            <h2>{words.names(field)}</h2>
            {merges.map(({ into, names: others }) => (
              <div key={into} class="toolbar">
                <b class="name">{into}</b>
                <span class="quiet">{words.alsoCounts}</span>
                {others.map((name) => (
                  <Action key={name} label={words.split(name)} run={() => act('split', { project, field, name })} />
                ))}
              </div>
            ))}
            {names.length > 1 && <Join project={project} field={field} names={[...new Set(names)]} />}
          </section>
        );
      })}
    </>
  );
}

function Join({ project, field, names }: NameList & { project: string }): JSX.Element {
  return (
    <Action label={words.join} run={({ name = '', into = '' }) => act('join', { project, field, name, into })}>
      {Object.entries({ name: words.countThis, into: words.asThis }).map(([key, title]) => (
        <label key={key}>
          {title}
          <select name={key} required>
            {['', ...names].map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </label>
      ))}
    </Action>
  );
}
