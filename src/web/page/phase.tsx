import type { JSX } from 'preact';
import type { State } from '../../board/state.js';
import type { Summary } from '../../views/pages.js';
import { Shape } from './marks.js';
import { words as jobWords } from './words/job.js';
import { words } from './words/states.js';

export interface Phase {
  state: State;
  word: string;
}

export const PHASES: Record<Summary['phase'], Phase> = {
  unapproved: { state: 'need_user', word: words.toApprove },
  running: { state: 'running', word: words.running },
  idle: { state: 'partial', word: words.paused },
  person: { state: 'need_user', word: words.needsYou },
  over: { state: 'waiting', word: words.ended },
  finished: { state: 'done', word: words.finished },
  by_hand: { state: 'waiting', word: words.open },
};

export const isReportBehind = ({ phase, caveats }: Summary): boolean => phase === 'finished' && caveats.isOutdated;

export const isComplete = ({ phase, caveats }: Summary): boolean =>
  phase === 'finished' && !caveats.isIncomplete && !caveats.isOutdated;

/** "Finished" is only for a project that lacks nothing. */
export function phaseOf(project: Summary): Phase {
  const { phase, caveats, waits } = project;
  if (isReportBehind(project)) return { state: 'need_user', word: words.outdated };
  if (caveats.isIncomplete && (phase === 'finished' || phase === 'over'))
    return { state: 'partial', word: words.incomplete };
  if (project.isSampled) return { state: 'need_user', word: jobWords.sampled };
  if (phase === 'running' && waits.length > 0) return { state: 'waiting', word: words.waitsForServer };
  return PHASES[phase];
}

/** What its result lacks, or was made without. */
export function Caveats({ project: { caveats } }: { project: Summary }): JSX.Element | null {
  if (caveats.lines.length === 0) return null;
  return (
    <ul class="caveats" aria-label={words.caveats}>
      {caveats.lines.map((line) => (
        <li key={line}>
          <Shape state="need_user" />
          {line}
        </li>
      ))}
    </ul>
  );
}
