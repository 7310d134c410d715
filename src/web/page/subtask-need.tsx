import type { JSX } from 'preact';
import type { Need } from '../../views/needs.js';
import type { ActResult } from '../protocol.js';
import { Action } from './action.js';
import { act } from './api.js';
import { projectTitle } from './format.js';
import { Facts } from './frame.js';
import { SubtaskMark } from './marks.js';
import { Question, SkillForm } from './question.js';
import { linkTo } from './route.js';
import { GiveUp } from './subtask-controls.js';
import { words as codeWords } from './words/code.js';
import { words } from './words/needs.js';

const PROOF = { channel: words.channel, message_id: words.messageId, location: words.location };

/** A subtask that waits for a person: why, and each way to move it on. */
export function SubtaskNeed({ need }: { need: Need }): JSX.Element {
  const { line: subtask, moves, form, gaps, gapNames, closed } = need;
  const { id, project, cause } = subtask;
  const seen = { id, hop: subtask.hop, state: subtask.state };
  const asked = `${id} ${subtask.hop}`;
  // A head has no hops, so only its question tells which one is answered.
  const question = cause === 'growth' ? (subtask.problem ?? '') : undefined;
  const answer = (text: string): Promise<ActResult> => act('answer', { ...seen, text, question });
  const why =
    subtask.state === 'waiting'
      ? words.dependsOnClosed(closed)
      : cause === 'outage'
        ? words.outage(subtask.problem)
        : subtask.problem;
  return (
    <article class={`card need ${subtask.state}`} aria-label={subtask.name}>
      <header>
        <SubtaskMark subtask={subtask} />
        <h3>
          <a href={linkTo({ subtask: id })}>{subtask.name}</a>
        </h3>
        <Facts>
          {projectTitle(project)}
          {subtask.total > 1 && words.finished(subtask.completed, subtask.total)}
          {subtask.gapCount > 0 && words.gaps(subtask.gapCount)}
          {subtask.failures > 0 && words.failures(subtask.failures)}
        </Facts>
      </header>
      <p class="message">{form ? form.intro : why}</p>
      {cause === 'nesting' && <Action label={words.approveSubagents} isMain run={() => answer('yes')} />}
      <div class="actions">
        {cause === 'growth' && (
          <>
            <Action label={words.yes} isMain run={() => answer('yes')} />
            <Action label={words.no} run={() => answer('no')} />
            <Action label={words.allowCount} run={({ count = '' }) => answer(count)}>
              <label>
                {words.orCount}
                <input type="number" name="count" min={1} max={9999} required />
              </label>
            </Action>
          </>
        )}
        {form && <SkillForm key={asked} id={asked} form={form} answer={answer} />}
        {!form && moves.includes('answer') && cause !== 'growth' && (
          <Question key={asked} id={asked} answer={answer} isAside={cause === 'nesting'} />
        )}
        {moves.includes('diff') && (
          <a class="button" href={linkTo({ subtask: id, tab: 'change' })}>
            {codeWords.seeChange}
          </a>
        )}
        {moves.includes('accept') && <Action label={words.accept} run={() => answer('yes')} />}
        {moves.includes('allow') && <Action label={words.allow} isMain run={() => answer('yes')} />}
        {moves.includes('decline') && <Action label={words.no} run={() => answer('no')} />}
        {moves.includes('budget') && (
          <Action label={words.raise} isMain run={({ budget }) => act('retry', { ...seen, budget })}>
            <label>
              {words.newTotal}
              <input type="text" name="budget" required placeholder="8M, cost=5, time=2h, hops=400" />
            </label>
          </Action>
        )}
        {moves.includes('proof') && (
          <Action label={words.wasDelivered} run={(values) => act('prove', { ...seen, proof: proofOf(values) })}>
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
            label={cause === 'proof' ? words.deliverAgain : words.retry}
            isMain={cause !== 'proof'}
            run={() => act('retry', seen)}
          />
        )}
        {gaps.map((source, index) => (
          <Action
            key={source}
            label={words.without(gapNames[index] ?? source)}
            run={() => act('skip', { ...seen, source })}
          />
        ))}
        {/* A sample, an outage or the want of a model is over with the next supervisor. */}
        {moves.length === 0 && project && <Action label={words.goOn} isMain run={() => act('start', { project })} />}
        {moves.includes('leave_out') && <Action label={words.leaveOut} run={() => act('skip', seen)} />}
        {moves.includes('keep_earlier') && <Action label={words.keepEarlier} run={() => act('close', seen)} />}
        {moves.includes('close') && <GiveUp subtask={subtask} />}
      </div>
    </article>
  );
}

function proofOf(values: Record<string, string>): string {
  return Object.entries(values)
    .map((entry) => entry.join('='))
    .join('; ');
}
