import { dirname } from 'node:path';
import { projectJournal } from '../../board/project.js';
import { addSubtasks } from '../../planner/add-subtasks.js';
import { Git } from '../../repo/git.js';
import type { MergeStop } from '../../repo/integrate.js';
import { readNotes } from '../../repo/notes.js';
import type { Placement } from '../../repo/placement.js';
import { digestOf } from '../../system/digest.js';
import { fillTemplate } from '../../workspace/templates.js';
import type { ProjectWatch } from '../project-watch.js';
import { type Breakage, type InRepo, menderOf, modelFor } from './mender.js';

/** For one merge of the same work. A second is sent only if the first was done, and the merge stopped again. */
const MOST_MENDERS = 2;

/** Adds a subtask to mend what stopped a merge in the worktree `into`. False if it is a person's turn. */
export async function sendMender(
  watch: ProjectWatch,
  stopped: { into: Placement; stop: MergeStop; waived?: string[] },
  { insists, onNotice }: { insists?: boolean; onNotice?(text: string): void },
): Promise<boolean> {
  const { workspace, project } = watch;
  const { into, stop } = stopped;
  const breakage = await breakageOf(watch, stopped);
  const like = modelFor(breakage);
  const earlier = [...watch.subtasks.values()].filter(
    ({ subtask }) => subtask.plan.repo?.mends?.key === breakage.mends.key,
  );
  const isSpent = earlier.length >= MOST_MENDERS || earlier.some(({ progress }) => progress.state !== 'done');
  if (!like || (isSpent && !insists)) return false;

  if (into.branch === project.repo?.branch) projectJournal(workspace, project.name).append({ type: 'merge_outdated' });
  let name = '';
  await addSubtasks(workspace, project.name, (stored, names) => {
    const mender = menderOf(breakage, like, stored, names);
    for (const waiting of stored.subtasks)
      if (waiting.repo?.branch === into.branch) waiting.menders = [...(waiting.menders ?? []), mender.id];
    stored.subtasks.push(mender);
    name = mender.name;
    return [mender];
  });
  watch.reload();
  onNotice?.(fillTemplate(`${project.language}/mender.md`, { part: 'notice', ...stop, name }).trim());
  return true;
}

async function breakageOf(
  { subtasks }: ProjectWatch,
  { into, stop, waived = [] }: Parameters<typeof sendMender>[1],
): Promise<Breakage> {
  const git = new Git(into.worktree);
  const sides = stop.why === 'conflict' ? ['HEAD', 'MERGE_HEAD'] : ['HEAD'];
  const after = (await git.run(['rev-parse', ...sides])).split('\n');
  const tips = new Map<string, string>();
  for (const commit of after) {
    const format = '--format=%(refname:lstrip=2) %(objectname)';
    const listed = await git.run(['for-each-ref', format, `--merged=${commit}`, `refs/heads/${dirname(into.branch)}`]);
    for (const line of listed.split('\n')) tips.set(...(line.split(' ') as [string, string]));
  }
  const inRepo = [...subtasks.values()].flatMap(({ subtask: { plan }, progress }) =>
    plan.repo && !plan.repo.mends ? { plan: plan as InRepo, isDone: progress.state === 'done' } : [],
  );
  const merged = inRepo.flatMap(({ plan, isDone }) => (isDone && tips.has(plan.repo.branch) ? plan : []));
  const planOf = (branch?: string): InRepo | undefined => inRepo.find(({ plan }) => plan.repo.branch === branch)?.plan;
  const incoming = planOf(stop.branch);
  const files = stop.why === 'conflict' ? Object.keys(readNotes(into.worktree).conflict?.files ?? {}) : [];
  // A subtask that is done again has work of its own in its worktree.
  const others = [...merged, planOf(into.branch) ?? []].flat().filter((plan) => plan !== incoming);
  const met: InRepo[] = [];
  for (const plan of others) if (await hasChanged(git, plan.repo, files)) met.push(plan);
  const key = digestOf(JSON.stringify([into.branch, stop.branch, merged.map(({ repo }) => tips.get(repo.branch))]));
  return { stop, mends: { into: into.branch, branch: stop.branch, files, key }, after, incoming, met, merged, waived };
}

/** Whether a subtask's own commits change one of these files or, with none given, any file. */
async function hasChanged(git: Git, { branch, base_branch, after }: Placement, files: string[]): Promise<boolean> {
  const commits = ['--ignore-missing', '-1', '--no-merges', branch, '--not', base_branch, ...after];
  return (await git.run(['rev-list', ...commits, '--', ...files.slice(0, 200)])) !== '';
}
