import { needsPerson } from '../board/state.js';
import type { WorkSignals } from '../hosts/triggers.js';
import { resume as resumeWork } from '../operations/hosts/resume.js';
import { assess as assessWork, renderAssessment } from '../operations/tasks/assess.js';
import { commandLine } from '../workspace/paths.js';
import { EXIT, type Invocation, type Output } from './action.js';

export async function assess({
  workspace,
  args,
  options,
}: Invocation<WorkSignals & { context?: number }>): Promise<Output> {
  const { sources, turns, outputLength, parts, browsing, context: contextUsed } = options;
  const message = args.join(' ') || undefined;
  const assessment = assessWork({ message, sources, turns, outputLength, parts, browsing, contextUsed });
  const text = renderAssessment(assessment, {
    rescue: commandLine(workspace, 'tasks', 'rescue', 'NAME', '--goal', 'GOAL', '--next', 'STEP'),
    plan: commandLine(workspace, 'tasks', 'plan', 'GOAL'),
  });
  return { json: assessment, text };
}

export async function resume({ workspace, args }: Invocation<object>): Promise<Output> {
  const { project = null, brief, next = null } = resumeWork(workspace, { project: args[0] });
  return { json: { project, brief, next }, text: brief };
}

export async function wait({ workspace, args, options }: Invocation<{ timeout?: number }>): Promise<Output> {
  const { wait: waitFor } = await import('../operations/tasks/wait.js');
  const { project, outcome, views } = await waitFor(workspace, { project: args[0], timeoutSeconds: options.timeout });
  const { brief, next = null } = resumeWork(workspace, { project: project.name });
  return {
    json: { project: project.name, outcome, next, subtasks: views },
    text: brief,
    exit: views.some(({ state }) => needsPerson(state)) ? EXIT.waiting : EXIT.done,
  };
}
