import { dataText } from '../board/data-file.js';
import { isWithdrawn, neededIn } from '../board/families.js';
import { type Project, projectNames, readProject } from '../board/project.js';
import { hasEnded, needsPerson } from '../board/state.js';
import type { SubtaskView } from '../board/view.js';
import { headWithin } from '../models/tokens.js';
import { aggregate } from '../operations/tasks/aggregate.js';
import { plan } from '../operations/tasks/plan.js';
import { spawn } from '../operations/tasks/spawn.js';
import type { LocatedPlan } from '../planner/plan-file.js';
import { planGoal } from '../planner/planner.js';
import { renderAdvice } from '../report/advice.js';
import { answerRules } from '../review/answer.js';
import { fillTemplate } from '../workspace/templates.js';
import type { AskContext, Execution, Models } from './context.js';
import { MATERIAL_SHARE } from './executor.js';

/** Plans the request as a project of its own, and has subagents carry it out. Asking is the approval. */
export async function executeOnBoard(context: AskContext, models: Models): Promise<Execution> {
  const { workspace, journal, language, signal } = context;
  const project = projectOf(context) ?? (await planProject(context, models));
  journal.logOnce('plan_made', { project: project.name, subtasks: project.subtasks.map(({ name }) => name) });
  const { outcome, views } = await spawn(workspace, {
    project: project.name,
    approve: () => true,
    signal,
    onSubtask: (view) => logSubtask(context, view),
    onNotice: (message) => journal.log('notice', { message }),
  });
  if (outcome === 'stopped') return { status: 'stopped' };
  if (!views.every(({ state }) => hasEnded(state)))
    return { status: 'blocked', advice: renderAdvice(workspace, views, language) };
  await aggregate(workspace, { project: project.name });

  const needed = neededIn(views);
  const withData = views.filter((view) => !view.members && !isWithdrawn(view));
  const last = withData.filter(({ id }) => !needed.has(id));
  const earlier = withData.filter(({ id }) => needed.has(id));
  return {
    status: 'drafted',
    draft: { text: answerOf(last.length > 0 ? last : earlier), isCutOff: false },
    material: materialOf(earlier, models.live.contextTokens * MATERIAL_SHARE),
    givenUp: views.filter((view) => view.state === 'closed' && !isWithdrawn(view)),
  };
}

/** Undefined before planning, and if the project has been cleaned up since. */
export function projectOf({ workspace, journal }: AskContext): Project | undefined {
  const name = journal.records.findLast((record) => record.type === 'ask_planned')?.project;
  return name && projectNames(workspace).includes(name) ? readProject(workspace, name) : undefined;
}

async function planProject(context: AskContext, models: Models): Promise<Project> {
  const { workspace, journal, request: goal, sources, encoding } = context;
  const { project } = await plan(workspace, {
    goal,
    sources,
    encoding,
    project: journal.id,
    split: () => split(context, models),
  });
  journal.append({ type: 'ask_planned', project: project.name });
  return project;
}

/** The planner's split, with the rules for answers in each subtask's format. */
async function split(context: AskContext, { remembered: model }: Models): Promise<LocatedPlan> {
  const { journal, request: goal, sources, encoding, language, signal } = context;
  const onNotice = (message: string): void => journal.logOnce('notice', { message });
  const located = await planGoal(
    { goal, sources, encoding, project: journal.id, folder: process.cwd(), model, signal, onNotice, isUnseen: true },
    context.installed,
  );
  const prose = fillTemplate(`${language}/prose-format.md`, {});
  const subtasks = located.plan.subtasks.map((subtask) =>
    subtask.skill === 'extract' ? subtask : { ...subtask, format: `${subtask.format ?? prose}\n${answerRules(goal)}` },
  );
  return { ...located, plan: { ...located.plan, subtasks } };
}

function logSubtask({ journal }: AskContext, { id, state, hop, failures, problem }: SubtaskView): void {
  if (needsPerson(state) || (state === 'waiting' && failures > 0))
    journal.logOnce('subtask_failed', { subtask: id, state, hop, failures, problem });
  else if (state !== 'waiting') journal.logOnce('subtask_changed', { subtask: id, state, hop });
}

function answerOf(views: SubtaskView[]): string {
  const parts = views.map(({ name, files }) => ({ name, text: dataText(files.data, Infinity) }));
  const written = parts.filter(({ text }) => text);
  return written.map(({ name, text }) => (written.length > 1 ? `## ${name}\n\n${text}` : text)).join('\n\n');
}

function materialOf(views: SubtaskView[], tokens: number): string {
  const share = tokens / views.length;
  const parts = views.map(({ name, files }) => {
    const whole = dataText(files.data, 4 * share);
    const text = headWithin(whole, share);
    return { name, text, isCut: text.length < whole.length };
  });
  return fillTemplate('prompts/ask-material.md', { parts });
}
