import * as z from 'zod';
import { renderAdvice } from '../../aggregate/advice.js';
import { dataText } from '../../board/data-file.js';
import { type Project, projectNames, readProject } from '../../board/project.js';
import { hasEnded, needsPerson } from '../../board/state.js';
import type { LineView } from '../../board/view.js';
import { headWithin } from '../../models/tokens.js';
import type { LocatedPlan } from '../../planner/plan-file.js';
import { planGoal } from '../../planner/planner.js';
import { answerRules } from '../../review/answer.js';
import { fillTemplate } from '../../workspace/templates.js';
import { aggregate } from '../aggregate.js';
import { plan } from '../plan.js';
import { spawn } from '../spawn.js';
import { MATERIAL_SHARE } from './executor.js';
import type { Execution, Job, Models } from './job.js';

const plannedSchema = z.object({ type: z.literal('ask_planned'), project: z.string() });

/** Plans the request as a project of its own, and has subagents carry it out. Asking is the approval. */
export async function executeOnBoard(job: Job, models: Models): Promise<Execution> {
  const { workspace, journal, language, signal } = job;
  const project = projectOf(job) ?? (await planProject(job, models));
  journal.logOnce('plan_made', { project: project.name, subtasks: project.subtasks.map(({ name }) => name) });
  const { outcome, lines } = await spawn(workspace, {
    project: project.name,
    approve: () => true,
    signal,
    onLine: (line) => logLine(job, line),
    onNotice: (message) => journal.log('notice', { message }),
  });
  if (outcome === 'stopped') return { status: 'stopped' };
  if (!lines.every(({ state }) => hasEnded(state)))
    return { status: 'blocked', advice: renderAdvice(workspace, lines, language) };
  await aggregate(workspace, { project: project.name });

  const needed = new Set(lines.flatMap((line) => line.depends_on));
  const last = lines.filter(({ id }) => !needed.has(id));
  const earlier = lines.filter(({ id }) => needed.has(id));
  return {
    status: 'drafted',
    draft: { text: answerOf(last), isCutOff: false },
    material: materialOf(earlier, models.live.contextTokens * MATERIAL_SHARE),
    givenUp: lines.filter(({ state }) => state === 'closed'),
  };
}

/** Undefined before planning, and if the project has been cleaned up since. */
export function projectOf({ workspace, journal }: Job): Project | undefined {
  const name = journal.last(plannedSchema)?.project;
  return name && projectNames(workspace).includes(name) ? readProject(workspace, name) : undefined;
}

async function planProject(job: Job, models: Models): Promise<Project> {
  const { workspace, journal, request: goal, sources } = job;
  const { project } = await plan(workspace, { goal, sources, project: journal.id, split: () => split(job, models) });
  journal.append({ type: 'ask_planned', project: project.name });
  return project;
}

/** The planner's split, with the rules for answers in each subtask's format. */
async function split(job: Job, { remembered: model }: Models): Promise<LocatedPlan> {
  const { journal, request: goal, sources, language, signal } = job;
  const onNotice = (message: string): void => journal.logOnce('notice', { message });
  const located = await planGoal(
    { goal, sources, project: journal.id, folder: process.cwd(), model, signal, onNotice },
    job.installed,
  );
  const prose = fillTemplate(`${language}/prose-format.md`, {});
  const subtasks = located.plan.subtasks.map((subtask) =>
    subtask.skill === 'extract' ? subtask : { ...subtask, format: `${subtask.format ?? prose}\n${answerRules(goal)}` },
  );
  return { ...located, plan: { ...located.plan, subtasks } };
}

function logLine({ journal }: Job, { id, state, hop, failures, problem }: LineView): void {
  if (needsPerson(state) || (state === 'waiting' && failures > 0))
    journal.logOnce('subtask_failed', { subtask: id, state, hop, failures, problem });
  else if (state !== 'waiting') journal.logOnce('subtask_changed', { subtask: id, state, hop });
}

function answerOf(lines: LineView[]): string {
  const parts = lines.map(({ name, files }) => ({ name, text: dataText(files.data, Infinity) }));
  const written = parts.filter(({ text }) => text);
  return written.map(({ name, text }) => (written.length > 1 ? `## ${name}\n\n${text}` : text)).join('\n\n');
}

function materialOf(lines: LineView[], tokens: number): string {
  const share = tokens / lines.length;
  const parts = lines.map(({ name, files }) => {
    const whole = dataText(files.data, 4 * share);
    const text = headWithin(whole, share);
    return { name, text, isCut: text.length < whole.length };
  });
  return fillTemplate('prompts/ask-material.md', { parts });
}
