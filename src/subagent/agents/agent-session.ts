import type { ModelCall } from '../../board/budget.js';
import { journalOf } from '../../board/events.js';
import type { Assignment } from '../assignment.js';

/** An id becomes an argument and a part of a file's name. */
export const SESSION_ID = /^\w[\w.:-]{0,200}$/;

export interface AgentSession {
  id: string;
  /** What has been charged for it. */
  calls: ModelCall[];
  /** It was about input that has changed since. */
  isOutdated: boolean;
}

/** The program's own session that the subtask is in, if any. */
export function lastSession({ subtask, brief: { progress } }: Assignment): AgentSession | undefined {
  let session: AgentSession | undefined;
  for (const record of journalOf(subtask).readNewOf('agent_session', 'model_call')) {
    if (record.type === 'model_call') {
      if (record.agent) session?.calls.push(record);
      continue;
    }
    const { id = '', attempt } = record;
    const isOutdated = progress.isForNewInput === true && attempt !== progress.attempt;
    const calls = session?.id === id ? session.calls : [];
    session = SESSION_ID.test(id) ? { id, calls, isOutdated } : undefined;
  }
  return session;
}

/** With no `id`, the next run starts a new session. */
export function recordSession({ subtask, brief }: Assignment, id?: string, isResumed?: boolean): void {
  journalOf(subtask).append({ type: 'agent_session', id, attempt: brief.progress.attempt, is_resumed: isResumed });
}
