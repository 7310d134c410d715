import { basename } from 'node:path';
import { totalBytes } from '../housekeeping/file-facts.js';
import type { SurveyedFile } from '../housekeeping/survey.js';
import type { CleanupListing } from './protocol.js';

const FILES_LISTED = 300;

/** Lists the most surprising files first: unaggregated data, then older work. */
export function listingOf(id: string, surveyed: SurveyedFile[]): CleanupListing {
  const going = surveyed.filter(({ group }) => group !== 'kept');
  const files = going
    .map(({ path, bytes, group, project = '', isUnaggregated }) => ({
      name: basename(path),
      bytes,
      project,
      isOlder: group === 'older',
      isUnaggregated,
    }))
    .sort((a, b) => Number(b.isUnaggregated) - Number(a.isUnaggregated) || Number(b.isOlder) - Number(a.isOlder));
  const others = new Map<string, number>();
  for (const { project, isOlder } of files) if (isOlder) others.set(project, (others.get(project) ?? 0) + 1);
  return {
    id,
    count: going.length,
    bytes: totalBytes(going),
    kept: surveyed.length - going.length,
    recent: surveyed.filter(({ reason }) => reason === 'recent').length,
    unaggregated: going.filter(({ isUnaggregated }) => isUnaggregated).length,
    others: Array.from(others, ([project, count]) => ({ project, count })),
    files: files.slice(0, FILES_LISTED),
  };
}
