import type { JSX } from 'preact';
import type { ActResult, CleanupListing } from '../protocol.js';
import { Action } from './action.js';
import { act } from './api.js';
import { closeDialog, openDialog } from './dialog.js';
import { counted, projectTitle, size, whole } from './format.js';
import { Mark } from './marks.js';
import { linkTo } from './route.js';

/** Lists the files to be trashed, and moves them only after a second confirmation. */
export function Cleanup({ project }: { project: string }): JSX.Element {
  return <Action label="Clean up…" run={() => list(project, false)} />;
}

async function list(project: string, recent: boolean): Promise<ActResult> {
  const outcome = await act('listCleanup', { project, recent });
  if (outcome.listing)
    openDialog(`Clean up ${projectTitle(project)}`, <Approval project={project} listing={outcome.listing} />);
  return outcome;
}

function Approval({ project, listing }: { project: string; listing: CleanupListing }): JSX.Element {
  const { id, count, recent, others } = listing;
  const own = others.reduce((left, other) => left - other.count, count);
  const approve = async (isOwnOnly: boolean): Promise<ActResult> => {
    const outcome = await act('cleanUp', { project, listing: id, isOwnOnly });
    if (own > 0) location.hash = linkTo({});
    return closeDialog(outcome);
  };
  return (
    <>
      {count > 0 && <Files listing={listing} />}
      {others.length > 0 && (
        <p>
          {own > 0 ? 'Some are' : `None is of ${projectTitle(project)}. They are`} of other work that has lain idle for
          a week: {others.map((other) => `${projectTitle(other.project)} (${whole(other.count)})`).join(', ')}.
        </p>
      )}
      {recent > 0 && <p>{counted(recent, 'file')} would stay for being under 72 hours old.</p>}
      {count + recent === 0 && <p>Nothing may go yet. Files stay while an open subtask needs them.</p>}
      <div class="actions">
        {recent > 0 && <Action key="widen" label="List those too" run={() => list(project, true)} />}
        {own > 0 && (
          <Action
            key="own"
            label={`Move ${others.length > 0 ? 'only its ' : ''}${counted(own, 'file')} to the trash`}
            isMain
            run={() => approve(true)}
          />
        )}
        {others.length > 0 && (
          <Action
            key="all"
            label={own > 0 ? `Move all ${whole(count)}` : `Move ${counted(count, 'file')} of other work`}
            run={() => approve(false)}
          />
        )}
      </div>
    </>
  );
}

function Files({ listing: { count, bytes, kept, unaggregated, files } }: { listing: CleanupListing }): JSX.Element {
  return (
    <>
      <p>
        {counted(count, 'file')} ({size(bytes)}) can go to the trash, and {whole(kept)} would stay. Reports always stay.
      </p>
      {unaggregated > 0 && (
        <p>
          <Mark state="need_user" word={`No report holds the data of ${counted(unaggregated, 'file')}.`} />
        </p>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and it and not the yes must get the first focus */}
      <ul class="listing" tabIndex={0}>
        {files.map(({ name, bytes, project, isOlder, isUnaggregated }) => (
          <li key={name}>
            {name}
            <span class="quiet">
              {[isUnaggregated && 'in no report', isOlder && `of ${projectTitle(project)}`, size(bytes)]
                .filter(Boolean)
                .join(' · ')}
            </span>
          </li>
        ))}
        {count > files.length && <li>and {whole(count - files.length)} more</li>}
      </ul>
    </>
  );
}
