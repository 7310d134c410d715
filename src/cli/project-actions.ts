import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { owesMerge } from '../board/owes-merge.js';
import { type Project, parentOf, subtasksOf } from '../board/project.js';
import { spawnCommand } from '../board/spawn-command.js';
import { hasEnded } from '../board/state.js';
import { hasModel } from '../models/connect.js';
import {
  type AggregateOptions,
  type Aggregation,
  aggregate as aggregateProject,
  reportGiven,
} from '../operations/tasks/aggregate.js';
import { draftPlan, type PlanRequest, plan as planProject } from '../operations/tasks/plan.js';
import { run as runProject } from '../operations/tasks/run.js';
import { type SpawnResult, spawn as spawnProject } from '../operations/tasks/spawn.js';
import { spawnAll } from '../operations/tasks/spawn-all.js';
import { isOpen, unfinishedChildren } from '../report/children.js';
import { startAhead } from '../subagent/launch/process-launcher.js';
import type { ReasonToLeave } from '../supervisor/cut-off.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { moneyOf, renderStatus } from '../views/status.js';
import { PASSWORD_VARIABLE } from '../workers/address.js';
import { commandLine, type Workspace } from '../workspace/paths.js';
import { loadSettings } from '../workspace/settings.js';
import { fillTemplate } from '../workspace/templates.js';
import { EXIT, type Invocation, notify, type Output } from './action.js';
import { type CodeFlags, codeRequestFrom } from './code-flags.js';
import { goalAndSources } from './goal-words.js';
import { type SourceFlags, sourcesOf } from './source-flags.js';
import { type SpawnFlags, supervised } from './supervised.js';

// V8 lets its heap grow to four times what is live, and a large board or a gigabyte of data fills all that with garbage.
setFlagsFromString('--heap-growing-percent=30');
setFlagsFromString('--semi-space-growth-factor=1');

type PlanFlags = SourceFlags &
  CodeFlags &
  Pick<PlanRequest, 'file' | 'fresh' | 'project' | 'language' | 'agent'> & { draft?: string };
type AggregateFlags = Pick<AggregateOptions, 'out' | 'force' | 'synthesis' | 'handWritten' | 'encoding'>;

/** Finished projects, and those of subagents, go without saying. */
const LEFT: Partial<Record<ReasonToLeave, () => string>> = {
  unapproved: () => t`it has yet to be approved`,
  running: () => t`it is running already`,
  stopped: () => t`it was stopped by a person`,
  lent_tools: () => t`it needs the tools of the program that started it`,
  sample: () => t`its sample is finished`,
  needs_person: () => t`it waits for a person`,
};

const EXITS = { written: EXIT.done, waiting: EXIT.waiting, unmet: EXIT.failed };

export async function plan(invocation: Invocation<PlanFlags>): Promise<Output> {
  const { workspace, options } = invocation;
  if (options.draft !== undefined) return draft(invocation, options.draft);
  const { project, isResumed, outline } = await planProject(workspace, planRequest(invocation));
  const subtasks = subtasksOf(workspace, project).map(({ id, name, sessionKey, files, plan }) => ({
    id,
    name,
    session_key: sessionKey,
    files,
    depends_on: plan.depends_on,
  }));
  const next = spawnCommand(workspace, project.name);
  return {
    json: {
      project: project.name,
      intent: project.intent,
      complexity: project.complexity,
      resumed: isResumed,
      reuse: project.forecast,
      subtasks,
    },
    text: fillTemplate(`${project.language}/planned.md`, {
      ...project,
      isResumed,
      outline,
      next,
      files: boardFiles(workspace, project),
    }),
  };
}

async function draft(invocation: Invocation<PlanFlags>, path: string): Promise<Output> {
  const { workspace } = invocation;
  const { file, project } = await draftPlan(workspace, planRequest(invocation), path);
  const { name, intent, complexity, language } = project;
  const command = commandLine(workspace, 'tasks', 'run', '--file', file);
  return {
    // Nothing is on the board yet, so no subtask has an id or files.
    json: { draft: file, project: name, intent, complexity, subtasks: project.subtasks.map(({ name }) => ({ name })) },
    text: fillTemplate(`${language}/notice.md`, { kind: 'drafted', file, command }),
  };
}

export async function spawn(invocation: Invocation<SpawnFlags & { all?: boolean }>): Promise<Output> {
  const { workspace, args } = invocation;
  if (invocation.options.all) return spawnEvery(invocation);
  const { result, wasInterrupted } = await supervised(invocation, (options) =>
    spawnProject(workspace, { ...options, project: args[0] }),
  );
  return outputOfSpawn(workspace, result, wasInterrupted);
}

async function spawnEvery(invocation: Invocation<SpawnFlags>): Promise<Output> {
  const { workspace, args } = invocation;
  if (args.length > 0) throw new InputError(`--all takes no project. Leave out "${args[0]}", or --all.`);
  const { result, wasInterrupted } = await supervised(invocation, (options) => spawnAll(workspace, options));
  const { spawned, left, failed } = result;
  const outputs = spawned.map((one) => outputOfSpawn(workspace, one, wasInterrupted));
  const notes = [
    ...(spawned.length + failed.length === 0 ? [t`No project in ${workspace.root} was cut off.`] : []),
    ...left.flatMap(({ project, reason }) => (LEFT[reason] ? t`${project} is left as it is: ${LEFT[reason]()}.` : [])),
    ...failed.map(({ project, error }) => t`${project} could not go on: ${error}`),
  ];
  return {
    json: { projects: outputs.map(({ json }) => json), left, failed },
    text: [...outputs.map(({ text }) => text), notes.join('\n')].filter(Boolean).join('\n\n'),
    exit: failed.length > 0 ? EXIT.failed : Math.max(EXIT.done, ...outputs.map(({ exit = EXIT.done }) => exit)),
  };
}

export async function aggregate({ workspace, args, options }: Invocation<AggregateFlags>): Promise<Output> {
  const aggregation = await aggregateProject(workspace, { ...options, project: args[0], onNotice: notify });
  return { json: jsonOf(aggregation), text: aggregation.report, exit: EXITS[aggregation.outcome] };
}

export async function run(invocation: Invocation<PlanFlags & SpawnFlags & AggregateFlags>): Promise<Output> {
  const { workspace, options: flags } = invocation;
  if (flags.draft !== undefined) return draft(invocation, flags.draft);
  const { out, force, synthesis } = flags;
  // A subagent must not inherit the password, which is taken out of the environment only later.
  const startsHere = flags.yes && !flags.detach && !process.env[PASSWORD_VARIABLE];
  if (startsHere && hasModel(loadSettings(workspace))) startAhead();
  const { result, wasInterrupted } = await supervised(invocation, (options) =>
    runProject(workspace, { ...planRequest(invocation), ...options, out, force, synthesis }),
  );
  const { spawned, aggregation } = result;
  const exit = exitOfSpawn(workspace, spawned, wasInterrupted);
  if (!aggregation) {
    const { json, text } = outputOfSpawn(workspace, spawned, wasInterrupted);
    return { json: { output: null, complete: false, gaps: [], items: [], ...json }, text, exit };
  }
  const files = fillTemplate(`${spawned.language}/board-files.md`, { files: boardFiles(workspace, spawned.project) });
  const command = spawnCommand(workspace, spawned.project.name);
  const next =
    exit === EXIT.waiting && !spawned.merged
      ? [fillTemplate(`${spawned.language}/notice.md`, { kind: 'next', command })]
      : [];
  return {
    json: { ...jsonOf(aggregation), merge: jsonOfMerge(spawned) },
    text: [files, aggregation.report, ...reportOfMerge(spawned), ...next].join('\n'),
    exit: exit || EXITS[aggregation.outcome],
    onPrinted: () => reportGiven(workspace, spawned.project.name),
  };
}

function planRequest({ args, options }: Invocation<PlanFlags>): PlanRequest {
  const { file, encoding, project, language, agent, fresh } = options;
  return {
    ...goalAndSources(args, sourcesOf(options)),
    ...codeRequestFrom(options),
    file,
    encoding,
    project: project || undefined,
    language,
    agent,
    fresh,
    onNotice: notify,
  };
}

export function outputOfSpawn(
  workspace: Workspace,
  spawned: SpawnResult,
  wasInterrupted: boolean,
): Output & { json: object } {
  const { project, outcome, views } = spawned;
  const json = {
    project: project.name,
    approved: outcome !== 'unapproved',
    subtasks: views,
    ...moneyOf(workspace, spawned),
    merge: jsonOfMerge(spawned),
  };
  const notice = (command?: string): string =>
    fillTemplate(`${project.language}/notice.md`, { kind: outcome, command });
  const exit = exitOfSpawn(workspace, spawned, wasInterrupted);
  // A subagent cannot approve, so it gets no hint about --yes.
  if (outcome === 'unapproved') return { json, text: parentOf(project) ? '' : notice(), exit };
  const text =
    outcome === 'detached'
      ? notice(commandLine(workspace, 'tasks', 'status', project.name, '--watch'))
      : [renderStatus(workspace, spawned, process.stdout.columns), ...reportOfMerge(spawned)].join('\n');
  return { json, text, exit };
}

/** The other reports name the merged branch, and have no room for what a person must know or do. */
function reportOfMerge({ merged }: SpawnResult): string[] {
  const hasNews = merged && (merged.state !== 'done' || merged.uncommitted.length + merged.waived.length > 0);
  return hasNews ? ['', merged.report] : [];
}

function jsonOfMerge({ merged }: SpawnResult): object | undefined {
  return merged && { ...merged, report: undefined };
}

function exitOfSpawn(workspace: Workspace, spawned: SpawnResult, wasInterrupted: boolean): number {
  const { outcome, views } = spawned;
  if (outcome === 'unapproved') return EXIT.waiting;
  const hasAllEnded = (): boolean =>
    views.every(({ state }) => hasEnded(state)) && !unfinishedChildren(workspace, views).some(isOpen);
  const isOver = outcome === 'detached' || (hasAllEnded() && !owesMerge(spawned));
  return isOver ? EXIT.done : wasInterrupted ? EXIT.interrupted : EXIT.waiting;
}

function jsonOf({ report, views, outcome, ...results }: Aggregation): object {
  return { ...results, subtasks: views };
}

function boardFiles(workspace: Workspace, { subtasks }: Project): string {
  const [only, ...others] = subtasks;
  return join(workspace.tasks, `${others.length === 0 ? only?.id : `*_${only?.id.slice(-8)}`}_{任务,状态,数据}.md`);
}
