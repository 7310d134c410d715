import { subtasksOf, updateProject } from '../../src/board/project.js';
import { TrackedSubtask } from '../../src/board/tracked-subtask.js';
import { writeBoard } from '../../src/board/write-board.js';
import { plan } from '../../src/operations/tasks/plan.js';
import { supervise } from '../../src/supervisor/supervise.js';
import { statusOf } from '../../src/views/status.js';
import { loadSettings } from '../../src/workspace/settings.js';
import { board } from './board.js';

/** A `board` that has been planned, and is supervised, in this process. A subtask's command may be left out. */
export async function project(subtasks, options) {
  const box = board(
    subtasks.map((one) => ({ command: one.skill ? undefined : ['true'], ...one })),
    options,
  );
  const { workspace } = box;
  const planned = (await plan(workspace, { file: box.path('plan.yaml') })).project;
  const subtask = (name) => subtasksOf(workspace, planned).find((one) => one.name === name);
  const scope = { workspace, project: planned.name, settings: loadSettings(workspace, {}) };
  return {
    ...box,
    scope,
    subtask,
    track: (name) => new TrackedSubtask(subtask(name)),
    views: () => statusOf(workspace, planned).views,
    supervise: async (given = {}) => (await supervise(scope, given)).views,
  };
}

/** A `command` for the shell, which starts far sooner than Node. `data TEXT` and `tag WORD` write the two files. */
export function shell(source) {
  const prelude = `data() { echo "$1" >> "$OPENCLAW_DATA_FILE"; }
    tag() { printf '## Subagent Return\\ntag: %s\\n' "$1" > "$OPENCLAW_STATUS_FILE"; }
    log() { echo "$1" >> events; }
    gate() { until [ -e "$1" ] || [ ! -e "$OPENCLAW_TASK_FILE" ]; do sleep 0.02; done; }`;
  return ['sh', '-c', `${prelude}\n${source}`];
}

/** Puts a copy of a subtask, with these changes, into the project file. Gives a function that writes its board files. */
export async function addSubtask(workspace, projectName, name, changes) {
  const grown = await updateProject(workspace, projectName, ({ subtasks }) => {
    const [first] = subtasks;
    const renamed = (text) => text.replace(first.name, name);
    subtasks.push({ ...first, name, id: renamed(first.id), session_key: renamed(first.session_key), ...changes });
  });
  return () => writeBoard(workspace, grown, grown.subtasks.at(-1).id);
}
