import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { CitedText } from '../../../views/answer/answer-page.js';
import type { ActResult } from '../../protocol.js';
import { Action } from '../action.js';
import { act } from '../api.js';
import { words } from '../words/answer.js';
import { Cited } from './references.js';

/** Questions about the results. Their answers are journalled, so one that has left the page is free to ask again. */
export function FollowUps({ project }: { project: string }): JSX.Element {
  const [answers, setAnswers] = useState<{ question: string; cited: CitedText }[]>([]);
  const [isAsking, setAsking] = useState(false);
  const ask = async ({ question = '' }: Record<string, string>): Promise<ActResult> => {
    setAsking(true);
    const result = await act('followUp', { project, question }).finally(() => setAsking(false));
    const { followUp: cited } = result;
    if (cited) setAnswers((earlier) => [{ question, cited }, ...earlier.filter((one) => one.question !== question)]);
    return result;
  };
  return (
    <section class="card stack" aria-label={words.followUp}>
      <h2>{words.followUp}</h2>
      <Action label={words.ask} run={ask} draft={`follow-up ${project}`}>
        <label class="wide">
          {words.question}
          <input type="text" name="question" required maxLength={2000} />
        </label>
      </Action>
      <div class="stack" aria-live="polite">
        {isAsking && <p class="quiet">{words.asking}</p>}
        {answers.map(({ question, cited }) => (
          <article key={question} class="stack follow-up" aria-label={question}>
            <h3>{question}</h3>
            <Cited project={project} cited={cited} />
          </article>
        ))}
      </div>
    </section>
  );
}
