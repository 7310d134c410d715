import { useRef } from 'preact/hooks';
import type { Summary } from '../../views/pages.js';
import { useRoute } from './route.js';

/** The tab of a project whose address names none. One that is being watched turns to its result when the work stops. */
export function useFirstTab({ hasResults, phase, repo }: Summary): string {
  const { find, state, bundle, page } = useRoute();
  const result = repo?.isChange ? 'changes' : hasResults && 'answer';
  const shown = useRef(result);
  if (phase !== 'running') shown.current = result || shown.current;
  // The result's own controls name their tab, so these have narrowed the graph.
  return shown.current && (find ?? state ?? bundle ?? page) === undefined ? shown.current : 'graph';
}
