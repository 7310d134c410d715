import { useRef } from 'preact/hooks';
import type { Summary } from '../../views/pages.js';
import { useRoute } from './route.js';

/** The tab of a project whose address names none. One that is being watched turns to its result when the work stops. */
export function useFirstTab({ hasResults, phase }: Summary): string {
  const { find, state, bundle, page } = useRoute();
  const isAnswer = useRef(hasResults);
  isAnswer.current ||= hasResults && phase !== 'running';
  // The result's own controls name their tab, so these have narrowed the graph.
  return isAnswer.current && (find ?? state ?? bundle ?? page) === undefined ? 'answer' : 'graph';
}
