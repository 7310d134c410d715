import type { JSX } from 'preact';
import type { ActResult, CleanupListing } from '../protocol.js';
import { Action } from './action.js';
import { act } from './api.js';
import { closeDialog, openDialog } from './dialog.js';
import { projectTitle, size } from './format.js';
import { Mark } from './marks.js';
import { linkTo } from './route.js';
import { words } from './words/cleanup.js';

/** Lists the files to be trashed, and moves them only after a second confirmation. */
export function Cleanup({ project }: { project: string }): JSX.Element {
  return <Action label={words.cleanUp} run={() => list(project, false)} />;
}

async function list(project: string, recent: boolean): Promise<ActResult> {
  const outcome = await act('listCleanup', { project, recent });
  if (outcome.listing)
    openDialog(words.title(projectTitle(project)), <Approval project={project} listing={outcome.listing} />);
  return outcome;
}

function Approval({ project, listing }: { project: string; listing: CleanupListing }): JSX.Element {
  const { id, count, recent, others } = listing;
  const own = others.reduce((left, other) => left - other.count, count);
  const shares = others.map((other) => words.share(projectTitle(other.project), other.count));
  const approve = async (isOwnOnly: boolean): Promise<ActResult> => {
    const outcome = await act('cleanUp', { project, listing: id, isOwnOnly });
    if (own > 0) location.hash = linkTo({});
    return closeDialog(outcome);
  };
  return (
    <>
      {count > 0 && <Files listing={listing} />}
      {others.length > 0 && (
        <p>{own > 0 ? words.someOthers(shares) : words.allOthers(projectTitle(project), shares)}</p>
      )}
      {recent > 0 && <p>{words.recent(recent)}</p>}
      {count + recent === 0 && <p>{words.nothing}</p>}
      <div class="actions">
        {recent > 0 && <Action key="widen" label={words.widen} run={() => list(project, true)} />}
        {own > 0 && (
          <Action
            key="own"
            label={others.length > 0 ? words.moveOwn(own) : words.move(own)}
            isMain
            run={() => approve(true)}
          />
        )}
        {others.length > 0 && (
          <Action
            key="all"
            label={own > 0 ? words.moveAll(count) : words.moveOthers(count)}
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
      <p>{words.summary(count, size(bytes), kept)}</p>
      {unaggregated > 0 && (
        <p>
          <Mark state="need_user" word={words.unaggregated(unaggregated)} />
        </p>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and it and not the yes must get the first focus */}
      <ul class="listing" tabIndex={0}>
        {files.map(({ name, bytes, project, isOlder, isUnaggregated }) => (
          <li key={name}>
            {name}
            <span class="quiet">
              {[isUnaggregated && words.inNoReport, isOlder && words.of(projectTitle(project)), size(bytes)]
                .filter(Boolean)
                .join(' · ')}
            </span>
          </li>
        ))}
        {count > files.length && <li>{words.more(count - files.length)}</li>}
      </ul>
    </>
  );
}
