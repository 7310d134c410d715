import type { SubtaskView } from '../board/view.js';
import { t } from '../system/language.js';

/** Tells of a wait for the server once for the whole project, however many subtasks share it. */
export function serverNotices(tell: (text: string) => void): (view: SubtaskView) => void {
  const inOutage = new Set<string>();
  let hasToldOfRate = false;
  return ({ id, server_wait: wait, cause }) => {
    if (wait?.kind === 'outage') {
      if (inOutage.size === 0) tell(wait.text);
      inOutage.add(id);
    } else if (inOutage.delete(id) && inOutage.size === 0 && cause !== 'outage') {
      tell(t`The wait for the server is over.`);
    }
    if (wait?.kind === 'rate' && !hasToldOfRate) tell(wait.text);
    hasToldOfRate ||= wait?.kind === 'rate';
  };
}
