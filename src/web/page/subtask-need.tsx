import type { JSX } from 'preact';
import type { Need } from '../../views/needs.js';
import type { Outcome } from '../protocol.js';
import { Action } from './action.js';
import { act } from './api.js';
import { counted, projectTitle } from './format.js';
import { Facts } from './frame.js';
import { SubtaskMark } from './marks.js';
import { linkTo } from './place.js';
import { Question } from './question.js';

const PROOF = { channel: 'Channel', message_id: 'Message id', location: 'Location' };

/** A line that waits for a person: why, and each way to move it on. */
export function SubtaskNeed({ need }: { need: Need }): JSX.Element {
  const { line, moves, form, gaps } = need;
  const { id, project, cause } = line;
  const seen = { id, hop: line.hop };
  const answer = (text: string): Promise<Outcome> => act('answer', { ...seen, text });
  const why =
    line.state === 'waiting'
      ? 'It depends on a subtask that was closed. Reopen that one, or close this.'
      : line.problem;
  return (
    <article class={`card need ${line.state}`} aria-label={line.name}>
      <header>
        <SubtaskMark line={line} />
        <h3>
          <a href={linkTo({ subtask: id })}>{line.name}</a>
        </h3>
        <Facts>
          {projectTitle(project)}
          {line.total > 1 && `${line.completed}/${line.total} finished`}
          {line.failures > 0 && counted(line.failures, 'failure')}
        </Facts>
      </header>
      <p class="said">{form ? form.intro : why}</p>
      {cause === 'nesting' && <Action label="Approve its subagents" isMain run={() => answer('yes')} />}
      <div class="actions">
        {moves.includes('answer') && (
          <Question key={line.hop} form={form} answer={answer} isAside={cause === 'nesting'} />
        )}
        {moves.includes('budget') && (
          <Action label="Raise it and go on" isMain run={({ budget }) => act('retry', { ...seen, budget })}>
            <label>
              The new total
              <input type="text" name="budget" required placeholder="8M, cost=5 or time=2h" />
            </label>
          </Action>
        )}
        {moves.includes('proof') && (
          <Action label="It was delivered" run={(values) => act('prove', { ...seen, proof: proofOf(values) })}>
            {Object.entries(PROOF).map(([name, title]) => (
              <label key={name}>
                {title}
                <input type="text" name={name} required />
              </label>
            ))}
          </Action>
        )}
        {moves.includes('retry') && (
          <Action
            label={cause === 'proof' ? 'Deliver it again' : 'Retry'}
            isMain={cause !== 'proof'}
            run={() => act('retry', seen)}
          />
        )}
        {gaps.map((source) => (
          <Action
            key={source}
            label={`Go on without ${source.split('/').findLast(Boolean)}`}
            run={() => act('skip', { ...seen, source })}
          />
        ))}
        {/* A sample, or the want of a model, is over with the next supervisor. */}
        {moves.length === 0 && project && <Action label="Go on" isMain run={() => act('start', { project })} />}
        {moves.includes('close') && <Action label="Give it up" run={() => act('close', { id })} />}
      </div>
    </article>
  );
}

function proofOf(values: Record<string, string>): string {
  return Object.entries(values)
    .map((entry) => entry.join('='))
    .join('; ');
}
