import type { JSX } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import type { RecordKey } from '../../../board/record-key.js';
import type { Explained } from '../../../results/table.js';
import type { CellPage } from '../../../views/answer/evidence.js';
import type { ActResult } from '../../protocol.js';
import { Action } from '../action.js';
import { act, useRead } from '../api.js';
import { closeDialog } from '../dialog.js';
import { Loaded } from '../frame.js';
import { words } from '../words/evidence.js';
import { Evidence, hasMark, PassageView, Warning } from './passage.js';

export interface CellName {
  project: string;
  key: RecordKey;
  field: string;
}

/** A value, what it rests on, and the form that corrects it. */
export function Cell({ name }: { name: CellName }): JSX.Element {
  const [explained, setExplained] = useState<Explained>();
  const quote = explained?.isFound ? explained.quote : undefined;
  const reading = useRead('cell', { ...name, key: JSON.stringify(name.key), quote }, 'once');
  // The last one stays while the quotation is being marked, and with it the focus.
  const last = useRef(reading.data);
  last.current = reading.data ?? last.current;
  const explain = async (): Promise<ActResult> => {
    const result = await act('explain', name);
    setExplained(result.explained);
    return result;
  };
  return (
    <Evidence>
      <Loaded reading={{ ...reading, data: last.current }}>
        {(cell) => (
          <>
            <Value cell={cell} />
            {cell.passage ? <PassageView passage={cell.passage} /> : <Warning text={words.noSource} />}
            <div role="status">
              <Grounds cell={cell} explained={explained} />
            </div>
            {cell.passage?.row && !cell.evidence?.quote && cell.written !== null && (
              <Action label={words.explain} run={explain} />
            )}
            <Correction name={name} cell={cell} />
          </>
        )}
      </Loaded>
    </Evidence>
  );
}

function Value({
  cell: { name, value, written, correction, field, goal, conflicts },
}: {
  cell: CellPage;
}): JSX.Element {
  const shown = (text: string | null): string => text ?? words.notStated;
  return (
    <>
      <p class="name">
        <b>{shown(value)}</b>
        {(correction || value !== written) && (
          <span> {(correction ? words.correctedFrom : words.writtenAs)(shown(written))}</span>
        )}
      </p>
      <p class="quiet name">
        {name} · {words.asked(field.description ?? goal)}
      </p>
      {conflicts.map((other) => (
        <Warning key={other.value} text={words.conflict(other.value)} />
      ))}
    </>
  );
}

/** How far the model's value is backed. */
function Grounds({
  cell: { written, evidence, passage },
  explained,
}: {
  cell: CellPage;
  explained?: Explained;
}): JSX.Element | null {
  if (explained?.isFound) return <p class="quiet">{words.explained}</p>;
  if (explained) return <Warning text={explained.quote ? words.madeUp(explained.quote) : words.unsupported} />;
  if (written === null) return <p class="quiet">{words.noValue}</p>;
  if (evidence?.quote) {
    const { outcome, quote } = evidence;
    return outcome === 'found' ? (
      <p class="quiet name">{words.found(quote)}</p>
    ) : (
      <Warning text={words[outcome](quote)} />
    );
  }
  if (passage?.row) return <p class="quiet">{hasMark(passage) ? words.standsInRow : words.wholeRow}</p>;
  return <Warning text={words.noEvidence} />;
}

function Correction({ name, cell: { field, written, correction } }: { name: CellName; cell: CellPage }): JSX.Element {
  const [typed, setTyped] = useState((correction ? correction.value : written) ?? '');
  const control = {
    id: useId(),
    value: typed,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => setTyped(currentTarget.value),
  };
  const choices = field.choices ?? (field.type === 'boolean' ? ['true', 'false'] : undefined);
  const correct = (value?: string): Promise<ActResult> => act('correct', { ...name, value }).then(closeDialog);
  return (
    <div class="actions correction">
      <Action label={words.correct} isMain run={() => correct(typed)}>
        <label for={control.id}>
          {words.rightValue}
          {choices ? (
            <select {...control}>
              {[...choices, ''].map((choice) => (
                <option key={choice} value={choice}>
                  {choice || words.notStated}
                </option>
              ))}
            </select>
          ) : (
            <input type="text" {...control} placeholder={words.hints[field.type]} />
          )}
        </label>
      </Action>
      {correction && <Action label={words.undo} run={() => correct()} />}
    </div>
  );
}
