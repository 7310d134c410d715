import { type SubtaskView, unmetOf } from '../board/view.js';
import type { LiveProject } from './live-board.js';

const NAMES_SHOWN = 3;
const SERIAL = [''];

/** Gives the sentence that says what a planned subtask is waiting for, if it is waiting. */
export function waitsIn({
  project,
  members,
  views,
  isSupervised,
}: LiveProject): (view: SubtaskView) => string | undefined {
  const byId = new Map(views.map((view) => [view.id, view]));
  const resources = new Map(members.map(({ subtask: { id, plan } }) => [id, plan?.resources ?? SERIAL]));
  const running = views.filter(({ state }) => state === 'running');
  const areRivals = (a: SubtaskView, b: SubtaskView): unknown =>
    resources.get(a.id)?.some((resource) => resources.get(b.id)?.includes(resource));
  return (view) => {
    if (!project || view.state !== 'waiting') return undefined;
    const unmet = unmetOf(view, byId);
    if (unmet.length > 0) return `Waits for ${namesOf(unmet)}`;
    if (!project.approved_at) return 'Waits for the plan to be approved';
    if (view.members && view.completed < view.total) return 'Waits for its members';
    if (!isSupervised) return 'Waits for the project to go on';
    const rivals = running.filter((other) => areRivals(view, other));
    if (rivals.length > 0) return `Waits for its turn, after ${namesOf(rivals)}`;
    // The problem says why, as of a failure that is tried again in a moment.
    return view.problem ? undefined : 'Waits for its turn';
  };
}

function namesOf(views: SubtaskView[]): string {
  const names = views.slice(0, NAMES_SHOWN).map(({ name }) => name);
  return names.join(', ') + (views.length > names.length ? ` and ${views.length - names.length} more` : '');
}
