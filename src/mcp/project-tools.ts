import * as z from 'zod';
import { isWithdrawn, shownState } from '../board/families.js';
import { resume } from '../operations/hosts/resume.js';
import { add, describeAdded } from '../operations/tasks/add.js';
import { aggregate } from '../operations/tasks/aggregate.js';
import { plan as planProject } from '../operations/tasks/plan.js';
import { spawn } from '../operations/tasks/spawn.js';
import { stop } from '../operations/tasks/stop.js';
import { wait } from '../operations/tasks/wait.js';
import { isGoAhead } from '../system/consent.js';
import { renderStatus, status } from '../views/status.js';
import { withoutOldProjects } from '../views/whole-board.js';
import { commandLine } from '../workspace/paths.js';
import {
  approvalField,
  asToolCall,
  codeFields,
  handWrittenField,
  projectField,
  READ_ONLY,
  type ToolServer,
} from './tool-server.js';

/** Clients give up on a call after a minute. */
const DEFAULT_WAIT_SECONDS = 45;

const PLAN_FIELDS =
  '{goal, project?, output?, aggregate?: rank|concat|none, answer?: table|counts|text, merge_by_meaning?: bool, budget?: {tokens}, repo?: git path, subtasks: [{name, goal, sources?: [path|glob|URL], ' +
  'skill?, input?, command?: [program, …args], format?, depends_on?: [name], resources?: [exclusive name] ([] runs in ' +
  'parallel, absent is serial), acceptance?: [sentence | {min_items} | {contains}], grants?: [edit|commands|web], delivery?: bool, ' +
  'fields?: {name: string|number|integer|boolean|date|[choices]} (makes a table), each?: source|row, batch?: rows a call, ' +
  'records?: one|many, count_by?: [field], ' +
  'sources_from?: subtask (what it finds), ' +
  'repeat?: {until: nothing_new|nothing_found|[criteria], max: rounds}, ' +
  'for_each?: {lang: [values]} | {x: {from: subtask, max}} (a {{ x }} per item found), write_to?: "out/{{ lang }}/{{ source.relpath }}" (a file for each source)}]}';

export function addProjectTools(tools: ToolServer): void {
  const { workspace } = tools;
  const nextCall = (project: string): string => {
    const { next } = resume(workspace, { project, format: asToolCall });
    return next ? `\nNext: ${next}` : '';
  };

  tools.tool('tasks_plan', {
    description:
      'Split a long job into subtasks and put them on the board. Starts nothing. Give a goal, a plan or a file.',
    input: {
      goal: z.string().optional(),
      sources: z.array(z.string()).optional().describe('For a goal: files, folders, globs or URLs to read'),
      encoding: z.string().optional().describe('Of sources that are not UTF-8'),
      ...codeFields,
      plan: z.looseObject({}).optional().describe(`Your own split: ${PLAN_FIELDS}`),
      folder: z.string().optional().describe("Where the plan's relative paths start"),
      file: z.string().optional().describe('A plan file'),
      project: z.string().optional().describe('A short name'),
      fresh: z.boolean().optional().describe('Reuse nothing from earlier runs'),
      agent: z
        .string()
        .optional()
        .describe('claude, codex, pi or openclaw: does the subtasks, so no API key is needed'),
    },
    async run(args, { signal, onNotice }) {
      const { project, isResumed, outline } = await planProject(workspace, { ...args, signal, onNotice });
      return `${isResumed ? 'Already planned' : 'Planned'}: ${project.name}\n${outline}${nextCall(project.name)}`;
    },
  });

  tools.tool('tasks_spawn', {
    description:
      "Start a project's subagents in the background, and return at once. Needs the user's approval the first time. " +
      'Called again, it resumes and starts nothing twice.',
    input: { project: projectField, approval: approvalField, concurrency: z.int().min(1).optional() },
    async run({ approval = '', ...args }, { confirm, whyNot, onNotice }) {
      let asked = '';
      const approve = (question: string): boolean | Promise<boolean> => {
        asked = question;
        return confirm ? confirm(question) : isGoAhead(approval);
      };
      const { project, outcome } = await spawn(workspace, {
        ...args,
        approve,
        detach: true,
        keepsLastOptions: true,
        onNotice,
      });
      if (outcome !== 'unapproved')
        return nextCall(project.name).trim() || resume(workspace, { project: project.name, format: asToolCall }).brief;
      const command = commandLine(workspace, 'tasks', 'spawn', project.name, '--detach');
      if (confirm)
        return `Nothing was started: ${whyNot()}. The user can see the plan and approve it in a terminal: ${command}`;
      const why = approval ? 'Those words are not a plain yes.' : "It needs the user's approval.";
      return `${asked}\n\nNothing was started. ${why} Show them the above, and call again with their reply as \`approval\`.`;
    },
  });

  tools.tool('tasks_add', {
    description: "Add subtasks to a project. Needs the user's approval.",
    input: {
      project: projectField,
      subtasks: z.array(z.looseObject({})).optional().describe('As in tasks_plan'),
      folder: z.string().optional(),
      file: z.string().optional(),
      approval: approvalField,
    },
    async run({ approval = '', ...args }, { confirm, whyNot, signal, onNotice }) {
      let asked = '';
      const approve = (question: string): boolean | Promise<boolean> => {
        asked = question;
        return confirm ? confirm(question) : isGoAhead(approval);
      };
      const added = await add(workspace, { ...args, approve, signal, onNotice });
      if (added.outcome === 'proposed') return describeAdded(added);
      if (added.outcome !== 'unapproved') return describeAdded(added) + nextCall(added.project.name);
      if (confirm) return `Nothing was added: ${whyNot()}.`;
      return `${asked}\n\nNothing was added. Show the user the above, and call again with their plain yes as \`approval\`.`;
    },
  });

  tools.tool('tasks_status', {
    description: 'The progress table of a project, or of all that are unfinished or finished lately.',
    input: { project: z.string().optional(), all: z.boolean().optional() },
    annotations: READ_ONLY,
    run({ project, all }) {
      const { groups, problems } = status(workspace, project);
      const { shown, rest } = all
        ? { shown: groups, rest: [] }
        : withoutOldProjects(workspace, groups, 'tasks_status {"all":true}');
      const tables = shown.reverse().map((group) => renderStatus(workspace, group));
      return [...tables, ...rest, ...problems].join('\n\n') || 'The board is empty.';
    },
  });

  tools.tool('tasks_wait', {
    description: 'Wait until nothing is running, a subtask needs the user, or the time is up. Says what to do next.',
    input: {
      project: projectField,
      timeout_seconds: z.number().min(0).max(3600).default(DEFAULT_WAIT_SECONDS),
    },
    annotations: READ_ONLY,
    async run({ project: name, timeout_seconds: timeoutSeconds }, { signal, onProgress }) {
      const { project, outcome, views } = await wait(workspace, {
        project: name,
        timeoutSeconds,
        signal,
        onSubtask: (view) => onProgress(`${view.name}: ${shownState(view)} ${view.completed}/${view.total}`),
      });
      if (outcome !== 'running') return resume(workspace, { project: project.name, format: asToolCall }).brief;
      // Kept short, because a client may poll many times.
      const counted = views.filter((view) => !isWithdrawn(view));
      const done = counted.filter(({ state }) => state === 'done').length;
      return `Still running: ${done} of ${counted.length} subtasks are done.${nextCall(project.name)}`;
    },
  });

  tools.tool('tasks_aggregate', {
    description: 'Write the results to the output file, and give the report with its path.',
    input: {
      project: projectField,
      hand_written: handWrittenField,
      out: z.string().optional().describe("Default: the plan's output"),
      synthesis: z.boolean().optional().describe('Have a model sum up. Default: as the plan says'),
    },
    run: async ({ hand_written: handWritten, ...args }, { signal, onNotice }) =>
      (await aggregate(workspace, { ...args, handWritten, signal, onNotice })).report,
  });

  tools.tool('tasks_stop', {
    description: "Stop a project's subagents. Their work is kept, and tasks_spawn goes on from it.",
    input: { project: z.string() },
    run: async ({ project }) => ((await stop(workspace, project)).length > 0 ? 'Stopped.' : 'Nothing was running.'),
  });
}
