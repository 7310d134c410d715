import { subtaskOf } from '../board/project.js';
import { type Added, add as addSubtasks, describeAdded } from '../operations/tasks/add.js';
import { propose as proposeSubtask } from '../operations/tasks/propose.js';
import type { Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import { EXIT, type Invocation, notify, type Output } from './action.js';
import { approve } from './supervised.js';

export async function add({
  workspace,
  args,
  options,
  canPrompt,
}: Invocation<{ file: string; yes?: boolean }>): Promise<Output> {
  const added = await addSubtasks(workspace, {
    project: args[0],
    file: options.file,
    approve: (question) => approve(question, { isApproved: options.yes, canPrompt }),
    onNotice: notify,
  });
  return outputOf(workspace, added);
}

export async function propose({ workspace, args, options }: Invocation<{ name?: string }>): Promise<Output> {
  return outputOf(workspace, await proposeSubtask(workspace, { goal: args.join(' '), name: options.name }));
}

function outputOf(workspace: Workspace, added: Added): Output {
  const { project, outcome, next } = added;
  const { name, intent, complexity, language } = project;
  const subtasks = added.subtasks.map((plan) => {
    const { id, session_key, depends_on } = plan;
    return { id, name: plan.name, session_key, files: subtaskOf(workspace, project, plan).files, depends_on };
  });
  const hint = next ? `\n${fillTemplate(`${language}/notice.md`, { kind: 'next', command: next })}` : '';
  return {
    json: { project: name, intent, complexity, outcome, subtasks },
    text: describeAdded(added) + hint,
    exit: outcome === 'unapproved' ? EXIT.waiting : EXIT.done,
  };
}
