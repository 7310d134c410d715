import type { JSX } from 'preact';
import type { Summary } from '../../../views/pages.js';
import { Action } from '../action.js';
import { act } from '../api.js';
import { words } from '../words/job.js';

/** It approves the plan whose outline has this digest. */
export function RunSample({ project, digest }: { project: string; digest: string }): JSX.Element {
  return (
    <>
      <Action label={words.sample} run={() => act('sample', { project, approved: digest })} />
      <p class="quiet sample-hint">{words.sampleHint}</p>
    </>
  );
}

/** What the sample says of the rest, and the word to go on. */
export function RunRest({ project: { name, rest } }: { project: Summary }): JSX.Element {
  return (
    <>
      {rest.split('\n').map((line) => line && <p key={line}>{line}</p>)}
      <p class="quiet">{words.lookFirst}</p>
      <Action label={words.rest} isMain run={() => act('start', { project: name })} />
    </>
  );
}

/** For a project's own page, above whichever view is open. */
export function SampleCard({ project }: { project: Summary }): JSX.Element {
  return (
    <article class="card need need_user" aria-label={words.sampled}>
      <RunRest project={project} />
    </article>
  );
}
