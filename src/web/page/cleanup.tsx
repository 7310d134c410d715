import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ActResult, CleanupListing } from '../protocol.js';
import { Action } from './action.js';
import { act } from './api.js';
import { Dialog } from './dialog.js';
import { counted, projectTitle, size, whole } from './format.js';
import { Mark } from './marks.js';
import { linkTo } from './route.js';

/** Lists the files to be trashed, and moves them only after a second confirmation. */
export function Cleanup({ project }: { project: string }): JSX.Element {
  const [listing, setListing] = useState<CleanupListing>();
  const list = async (recent: boolean): Promise<ActResult> => {
    const outcome = await act('listCleanup', { project, recent });
    setListing(outcome.listing);
    return outcome;
  };
  const approve = async (id: string): Promise<ActResult> => {
    const outcome = await act('cleanUp', { project, listing: id });
    setListing(undefined);
    location.hash = linkTo({});
    return outcome;
  };
  return (
    <>
      <Action label="Clean up…" run={() => list(false)} />
      {listing && (
        <Dialog title={`Clean up ${projectTitle(project)}`} onClose={() => setListing(undefined)}>
          {listing.count > 0 && <Files listing={listing} />}
          {listing.recent > 0 && <p>{counted(listing.recent, 'file')} would stay for being under 72 hours old.</p>}
          {listing.count + listing.recent === 0 && (
            <p>Nothing may go yet. Files stay while an open subtask needs them.</p>
          )}
          <div class="actions">
            {listing.recent > 0 && <Action key="widen" label="List those too" run={() => list(true)} />}
            {listing.count > 0 && (
              <Action
                key="approve"
                label={`Move ${counted(listing.count, 'file')} to the trash`}
                isMain
                run={() => approve(listing.id)}
              />
            )}
          </div>
        </Dialog>
      )}
    </>
  );
}

function Files({ listing: { count, bytes, kept, unaggregated, files } }: { listing: CleanupListing }): JSX.Element {
  return (
    <>
      <p>
        {counted(count, 'file')} ({size(bytes)}) would go to the trash, and {whole(kept)} would stay. Reports always
        stay.
      </p>
      {unaggregated > 0 && (
        <p>
          <Mark state="need_user" word={`No report holds the data of ${counted(unaggregated, 'file')}.`} />
        </p>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and it and not the yes must get the first focus */}
      <ul class="listing" tabIndex={0}>
        {files.map(({ name, bytes, isOlder, isUnaggregated }) => (
          <li key={name}>
            {name}
            <span class="quiet">
              {[isUnaggregated && 'in no report', isOlder && 'older work, left idle', size(bytes)]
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
