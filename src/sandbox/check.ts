import { t } from '../system/language.js';
import { NoSandbox } from './no-sandbox.js';

const TIME_LIMIT_MS = 60_000;
let hasStarted = false;

/** Why no sandbox can start here and how to mend that, or undefined. It starts an empty one, once in a process. */
export async function sandboxProblem(): Promise<string | undefined> {
  if (hasStarted) return undefined;
  const [{ runWarden }, { inWardenFolder }] = await Promise.all([
    import('./run-inside.js'),
    import('./warden-folder.js'),
  ]);
  const call = { argv: ['/bin/sh', '-c', ':'], cwd: '/', env: {}, timeoutMs: TIME_LIMIT_MS };
  try {
    const { result } = await inWardenFolder((folder) =>
      runWarden(
        call,
        { cwd: '/', rules: { hidden: [], open: [], write: [], readOnly: [] }, masked: [], hosts: [] },
        folder,
      ),
    );
    hasStarted = !result.problem;
    return result.problem && t`The sandbox cannot start. An empty command in it ${result.problem}.`;
  } catch (error) {
    if (error instanceof NoSandbox) return error.message;
    throw error;
  }
}
