import { findProject } from '../../board/lookup.js';
import type { Project } from '../../board/project.js';
import { spawnCommand } from '../../board/spawn-command.js';
import type { Planned } from '../../board/subtask.js';
import { finishWriting } from '../../board/write-board.js';
import { addSubtasks } from '../../planner/add-subtasks.js';
import {
  checkAddition,
  digestOfAddition,
  placeAddition,
  readAddition,
  type WrittenAddition,
} from '../../planner/addition.js';
import { inheritFromProject } from '../../planner/inherit.js';
import { namesFor } from '../../planner/names.js';
import { renderOutline } from '../../planner/outline.js';
import { checkSources } from '../../planner/source-check.js';
import { supervisorLease } from '../../supervisor/leases.js';
import { callingSubagent } from '../../supervisor/nesting.js';
import type { Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';
import { installedIn } from '../workspace/installed.js';
import { type Proposed, proposeSubtasks } from './propose.js';
import { refuseIfCleaned, reopenProject } from './reopen-project.js';

export interface AddOptions extends WrittenAddition {
  project?: string;
  /** Shown the question, it gives the person's answer. */
  approve(question: string): boolean | Promise<boolean>;
  /** The caller will lend tools. */
  lendsTools?: boolean;
  signal?: AbortSignal;
  onNotice?(text: string): void;
}

export interface Added extends Omit<Proposed, 'outcome'> {
  /** `known`: the same was added before. `proposed`: a subagent asked, so they wait for a person's yes. */
  outcome: 'added' | 'known' | 'unapproved' | 'proposed';
  /** The command that runs them. Absent if a supervisor is running. */
  next?: string;
}

/** Puts subtasks into a running or finished project, once they are approved. It starts no supervisor. */
export async function add(workspace: Workspace, options: AddOptions): Promise<Added> {
  const caller = callingSubagent(workspace);
  if (caller) return proposeSubtasks(workspace, caller, options);
  const before = await finishWriting(workspace, findProject(workspace, options.project));
  refuseIfCleaned(before);
  const written = readAddition(options, before);
  const digest = digestOfAddition(written);
  const ownIn = ({ subtasks }: Project): Planned[] => subtasks.filter(({ added }) => added === digest);
  const result = (project: Project, outcome: Added['outcome']): Added => {
    // A supervisor that gives up its lease after this looks at the project once more.
    const isIdle = !project.finished_at && !supervisorLease(workspace, project.name).liveOwner();
    return {
      project,
      outcome,
      subtasks: ownIn(project),
      next: isIdle ? spawnCommand(workspace, project.name) : undefined,
    };
  };
  if (ownIn(before).length > 0) return result(before, 'known');

  const installed = { ...installedIn(workspace), lendsTools: options.lendsTools };
  const located = { ...written, plan: inheritFromProject(written.plan, before) };
  const { signal, onNotice } = options;
  const checked = await checkSources(checkAddition(located, before, installed), {
    ...installed,
    workspace,
    signal,
    onNotice,
  });
  const draft = placeAddition(workspace, before, checked, namesFor(workspace, before.name));
  const outline = renderOutline(draft, installed, before.subtasks);
  if (
    !(await options.approve(
      fillTemplate(`${before.language}/changed.md`, { kind: 'approval', project: before.name, outline }),
    ))
  )
    return { project: before, outcome: 'unapproved', subtasks: [] };

  await reopenProject(workspace, before);
  const project = await addSubtasks(workspace, before.name, (stored, names) => {
    if (ownIn(stored).length > 0) return [];
    // A name may have been taken while the person was asked.
    if (stored.subtasks.length > before.subtasks.length) checkAddition(located, stored, installed);
    const { repo, subtasks } = placeAddition(workspace, stored, checked, names);
    stored.repo = repo ?? stored.repo;
    stored.subtasks = [...stored.subtasks, ...subtasks.map((one) => ({ ...one, added: digest }))];
    return subtasks;
  });
  return result(project, 'added');
}

export function describeAdded({ project, outcome, subtasks }: Added): string {
  const names = subtasks.map(({ name }) => name);
  return fillTemplate(`${project.language}/changed.md`, { kind: outcome, project: project.name, names });
}
