import { dirname, join, relative } from 'node:path';
import type { Project } from '../../board/project.js';
import { commandsIn, type Planned } from '../../board/subtask.js';
import { type Names, namer } from '../../planner/names.js';
import { refName } from '../../planner/repo.js';
import { keyOf, type MergeStop } from '../../repo/integrate.js';
import type { Placement } from '../../repo/placement.js';
import { joined } from '../../sandbox/sandbox.js';
import { clip } from '../../system/text.js';
import { shellWords } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';

const GOALS_SHOWN = 8;
const LONGEST_GOAL = 1500;
const FILES_SHOWN = 50;

export type InRepo = Planned & { repo: Placement };

/** All that is known of a merge that has stopped. */
export interface Breakage {
  stop: MergeStop;
  mends: NonNullable<Placement['mends']>;
  /** The commits that the mender starts from. */
  after: string[];
  /** The subtask whose branch was being merged. */
  incoming?: InRepo;
  /** Those whose work it met, the most likely cause last. */
  met: InRepo[];
  /** The done subtasks on both sides, whose commands must pass. */
  merged: InRepo[];
  waived: string[];
}

/** The subtask that a mender takes its skill or agent program and its rights from. A `command` can mend nothing. */
export function modelFor({ incoming, met, merged }: Breakage): InRepo | undefined {
  return [...merged, ...met, incoming].findLast((plan) => plan?.skill ?? plan?.agent);
}

export function menderOf(breakage: Breakage, like: InRepo, project: Project, names: Names): Planned {
  const { stop, mends, after, incoming, met, merged } = breakage;
  const name = namer(project.subtasks.map((one) => one.name))(`mend-${incoming?.name ?? 'merge'}`, '');
  const named = names(name);
  const brief = ({ name, goal }: Planned) => ({ name, goal: clip(goal, LONGEST_GOAL) });
  const say = (part: 'goal' | 'input'): string =>
    fillTemplate(`${project.language}/mender.md`, {
      part,
      ...stop,
      files: mends.files.slice(0, FILES_SHOWN).map((file) => relative(like.repo.folder, file)),
      moreFiles: Math.max(0, mends.files.length - FILES_SHOWN),
      incoming: incoming && brief(incoming),
      met: met.slice(-GOALS_SHOWN).map(brief),
      others: Math.max(0, met.length - GOALS_SHOWN),
    }).trim();
  const worktree = join(dirname(like.repo.worktree), named.id);
  const { check, commands } = checksOf(breakage, like.repo, project);
  const sandbox = joined(like.repo.sandbox, project.repo?.sandbox, ...merged.map(({ repo }) => repo.sandbox));
  return {
    ...like,
    ...NOT_INHERITED,
    ...named,
    name,
    goal: say('goal'),
    input: say('input'),
    cwd: join(worktree, like.repo.folder),
    // It runs what a confined subtask may have written.
    sandbox: like.sandbox ?? sandbox,
    repo: {
      ...like.repo,
      sandbox,
      branch: `${dirname(like.repo.branch)}/${refName(named.id)}`,
      worktree,
      after,
      mends,
      check,
    },
    acceptance: commands.map((command) => ({ command })),
  };
}

/** What a subtask is to do, as against how it works and what it may do. */
const NOT_INHERITED = {
  ...{ sources: [], depends_on: [], delivery: false, weight: 0, task_digest: '' },
  ...{ format: undefined, fields: undefined, each: undefined, records: undefined, count_by: undefined },
  ...{ family: undefined, round: undefined, menders: undefined, reuse_from: undefined },
  ...{ added: undefined, proposed: undefined, tests: undefined },
  // To keep a file as it is can mend a conflict, and a check may pass when it runs again.
  changes: 'optional',
} satisfies Partial<Planned>;

/** What the merge will ask of its work. */
function checksOf({ stop, merged, waived }: Breakage, own: Placement, { repo }: Project) {
  const isLast = stop.branch === undefined;
  const wanted = [
    ...merged.flatMap(({ acceptance, repo: { folder } }) => commandsIn(acceptance).map((argv) => ({ argv, folder }))),
    ...(isLast && repo ? repo.checks.map((argv) => ({ argv, folder: repo.folder })) : []),
  ];
  const byKey = new Map(wanted.map((command) => [keyOf(command), command]));
  const isKeyOf = (argv: string[] | undefined, key: string): boolean =>
    argv !== undefined && key.replace(/ # [\w ]+$/, '') === keyOf({ argv, folder: own.folder });
  // The setup or the check of another subtask.
  if (
    stop.why !== 'conflict' &&
    !byKey.has(stop.command) &&
    ![own.check, own.setup].some((argv) => isKeyOf(argv, stop.command))
  )
    byKey.set(stop.command, { argv: ['sh', '-c', stop.command], folder: '' });
  for (const key of waived) byKey.delete(key);
  const commands = [...byKey.values()].map(({ argv, folder }) =>
    folder === own.folder
      ? argv
      : ['sh', '-c', `cd ${shellWords([relative(own.folder, folder)])} && ${shellWords(argv)}`],
  );
  return { commands, check: waived.some((key) => isKeyOf(own.check, key)) ? undefined : own.check };
}
