import type { TrackedSubtask } from '../../board/tracked-subtask.js';
import { viewOf } from '../../board/view.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { Language } from '../../system/text.js';
import type { Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';
import { type Intervention, intervene, openPlannedSubtask } from './intervene.js';

/** Every later request carries all of a subtask's notes. */
const MAX_CHARACTERS_IN_ALL = 8000;

export interface SteerResult extends Intervention {
  /** `next_turn`: of our own agent or steps. `next_checkpoint`: of a program. `next_hop`: nothing is running. */
  reaches: 'next_turn' | 'next_checkpoint' | 'next_hop';
  /** The same as a sentence, in the project's language unless another is asked for. */
  message: string;
}

/** Gives a subagent a note, which holds for the rest of its subtask. It interrupts nothing, and reopens no subtask. */
export async function steer(workspace: Workspace, id: string, text: string, language?: Language): Promise<SteerResult> {
  const note = text.trim();
  const tracked = await openPlannedSubtask(workspace, id, () => t`can take no note`);
  if (!note) throw new InputError(t`The note is empty. Give it after the id, in quotes.`);
  const { subtask, progress } = tracked;
  const room = MAX_CHARACTERS_IN_ALL - progress.notes.join('').length;
  if (note.length > room) {
    throw new InputError(
      t`The note has ${note.length} characters, and ${subtask.id} has room for ${Math.max(0, room)} more. Shorten it.`,
    );
  }
  const intervention = await intervene(tracked, [{ type: 'steered', text: note }]);
  const reaches = reachOf(tracked);
  const isLate = tracked.claim?.tag === 'done';
  const message = fillTemplate(`${language ?? subtask.language}/steered.md`, {
    reaches,
    isLate,
    subtask: intervention.view,
  });
  return { ...intervention, reaches, message };
}

function reachOf(tracked: TrackedSubtask): SteerResult['reaches'] {
  if (viewOf(tracked).state !== 'running') return 'next_hop';
  return tracked.subtask.plan?.command ? 'next_checkpoint' : 'next_turn';
}
