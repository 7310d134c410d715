import { findProject } from '../board/lookup.js';
import { type Merge, merge as mergeBranches } from '../operations/tasks/merge.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { EXIT, type Invocation, notify, type Output } from './action.js';

type MergeInvocation = Invocation<{ waive?: boolean; mend?: boolean }>;

export async function merge(invocation: MergeInvocation): Promise<Output> {
  const { workspace, args, options } = invocation;
  if (options.mend) return mend(invocation);
  return outputOf(await mergeBranches(workspace, { project: args[0], waive: options.waive, onProgress: notify }));
}

/** A mender needs a supervisor, so this is a spawn. */
async function mend(invocation: MergeInvocation): Promise<Output> {
  const { workspace, args, options } = invocation;
  const { name: project, repo } = findProject(workspace, args[0]);
  if (options.waive) throw new InputError(t`Give either --waive or --mend.`);
  if (!repo) throw new InputError(t`${project} has no branches to merge, because its plan has no repo.`);
  const [{ spawn }, { supervised }, { outputOfSpawn }] = await Promise.all([
    import('../operations/tasks/spawn.js'),
    import('./supervised.js'),
    import('./project-actions.js'),
  ]);
  const { result, wasInterrupted } = await supervised({ ...invocation, options: {} }, (given) =>
    spawn(workspace, { ...given, project, mend: true, keepsLastOptions: true }),
  );
  return result.merged ? outputOf(result.merged) : outputOfSpawn(workspace, result, wasInterrupted);
}

function outputOf({ report, ...json }: Merge): Output {
  return { json, text: report, exit: json.state === 'done' ? EXIT.done : EXIT.waiting };
}
