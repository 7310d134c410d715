import { Journal } from '../../journal/journal.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { Workspace } from '../../workspace/paths.js';

/** The journal of a session that the user named. The id becomes a file's name. */
export function journalOfSession(workspace: Workspace, session: string): Journal {
  if (/^$|^\.|[/\\\p{Cc}]/u.test(session) || Buffer.byteLength(session) > 240) {
    throw new InputError(t`"${session}" cannot be a session's id. Use a short name with no slash or leading dot.`);
  }
  return new Journal(workspace, session);
}
