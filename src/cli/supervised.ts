import { parseBudget } from '../board/budget.js';
import { BY_PERSON, type SpawnOptions } from '../operations/tasks/spawn.js';
import { t } from '../system/language.js';
import { PASSWORD_VARIABLE } from '../workers/address.js';
import { PROGRAM } from '../workspace/paths.js';
import { loadSettings } from '../workspace/settings.js';
import { type Invocation, notify } from './action.js';
import { confirm } from './confirm.js';
import { type ProgressDisplay, showProgress } from './live/live-view.js';

export interface SpawnFlags extends Pick<SpawnOptions, 'concurrency' | 'parallel' | 'sample' | 'redis' | 'detach'> {
  yes?: boolean;
  budget?: string;
}

/** Gives an operation the approval prompt, the live view and Ctrl-C. */
export async function supervised<T>(
  { workspace, options, canPrompt }: Invocation<SpawnFlags>,
  operate: (options: SpawnOptions) => Promise<T>,
): Promise<{ result: T; wasInterrupted: boolean }> {
  // The URL may hold a password, which `ps` would show for as long as this runs.
  if (options.redis !== undefined) process.title = `${PROGRAM} tasks spawn`;
  let view: ProgressDisplay | undefined;
  const notice = (text: string): void => (view ? view.notice(text) : notify(text));
  const stopping = new AbortController();
  const onSignal = (signal: NodeJS.Signals): void => {
    notice(t`Stopping the subagents. Their work is kept.`);
    // A shutdown sends SIGTERM, and `spawn --all` takes the project up after it.
    stopping.abort(signal === 'SIGINT' ? BY_PERSON : undefined);
  };
  try {
    const result = await operate({
      ...options,
      budget: options.budget === undefined ? undefined : parseBudget(options.budget),
      approve: (question) => approve(question, { isApproved: options.yes, canPrompt }),
      signal: stopping.signal,
      onStart({ language }) {
        // The relay has inherited the password by now. Local commands and checks must not.
        delete process.env[PASSWORD_VARIABLE];
        view = showProgress({ language, failureLimit: loadSettings(workspace).breaker.limit });
        // Before this point, and on a second Ctrl-C, the default handler ends the program.
        process.once('SIGINT', onSignal).once('SIGTERM', onSignal);
      },
      onSubtask: (subtask) => view?.update(subtask),
      onNotice: notice,
    });
    return { result, wasInterrupted: stopping.signal.aborted };
  } finally {
    process.off('SIGINT', onSignal).off('SIGTERM', onSignal);
    view?.end();
  }
}

/** `question` is the plan's outline, followed by one line that asks for approval. */
export async function approve(
  question: string,
  person: { isApproved?: boolean; canPrompt: boolean },
): Promise<boolean> {
  const lastLine = question.lastIndexOf('\n');
  notify(question.slice(0, lastLine));
  if (person.isApproved) return true;
  if (person.canPrompt) return confirm(question.slice(lastLine + 1));
  notify(question.slice(lastLine + 1));
  return false;
}
