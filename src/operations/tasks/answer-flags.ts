import { checkedChanges, describeFlag } from '../../board/checked-changes.js';
import type { Subtask } from '../../board/subtask.js';
import type { SubtaskEvent } from '../../journal/records.js';
import { isGoAhead } from '../../system/consent.js';
import { clip } from '../../system/text.js';

export function acceptsFlags(text: string): boolean {
  return isGoAhead(text.replace(/\baccept(ed)?\b/gi, 'approve').replaceAll('接受', '同意'));
}

/** A plain yes accepts the flagged work. Any other answer goes back to the subagent. */
export function answerToFlags(subtask: Subtask, text: string): SubtaskEvent {
  const open = checkedChanges(subtask).last?.flags.filter(({ allowed_by }) => !allowed_by) ?? [];
  if (acceptsFlags(text)) return { type: 'flags_accepted', keys: open.map(({ key }) => key) };
  const flags = clip(open.map((flag) => `- ${describeFlag(flag, 'en')}`).join('\n'), 4000);
  const feedback = `The user did not accept these changes to the tests or the check, which are still in your files:\n${flags}\nThe user says: ${text}`;
  return { type: 'flags_refused', text, feedback };
}
