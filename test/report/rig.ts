import { existsSync, lutimesSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { release } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { appendUnit } from '../../src/board/data-file.js';
import { findSubtask } from '../../src/board/lookup.js';
import { subtasksOf } from '../../src/board/project.js';
import { TrackedSubtask } from '../../src/board/tracked-subtask.js';
import { aggregate } from '../../src/operations/tasks/aggregate.js';
import { plan } from '../../src/operations/tasks/plan.js';
import { sandbox } from '../support/sandbox.js';

/** Only there does the trash follow HOME, and so stay inside a sandbox. */
export const hasOwnTrash = process.platform === 'linux' && !/microsoft/i.test(release());

/** A sandbox whose projects are put straight into the state that a test needs. `env` also holds for calls in this process. */
export function rig(files = {}, env = {}) {
  const box = sandbox(files, env);
  mkdirSync(box.env.HOME, { recursive: true });
  for (const name of ['OPENAI_BASE_URL', 'OPENAI_API_KEY', 'OPENCLAW_MODEL']) vi.stubEnv(name, env[name] ?? '');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { workspace } = box;
  const notices = [];
  const trash = join(box.env.HOME, '.local/share/Trash');

  return {
    ...box,
    notices,
    track: (name) => new TrackedSubtask(findSubtask(workspace, name)),
    aggregate: (options = {}) => aggregate(workspace, { onNotice: (text) => notices.push(text), ...options }),

    /** A subtask may have `data`, one text for each unit, and a `state`, which is `done` unless given. */
    async project(subtasks, fields = {}) {
      const file = box.write('plan.yaml', {
        project: 'job',
        goal: 'Do the job',
        ...fields,
        subtasks: subtasks.map(({ data, state, reason, ...rest }) => ({ goal: 'Do it', ...rest })),
      });
      const { project } = await plan(workspace, { file });
      for (const [index, subtask] of subtasksOf(workspace, project).entries()) {
        const { data = [], state = 'done', reason } = subtasks[index];
        for (const [key, text] of [data].flat().entries())
          appendUnit(subtask.files.data, { key: String(key), attempt: 1 }, text);
        if (state === 'waiting') continue;
        const tracked = new TrackedSubtask(subtask);
        tracked.record({ type: 'verdict', state, failures: 0, refusals: 0, reason });
        await tracked.show();
      }
      return project;
    },

    handWritten(id, { mark = '✅ 完成', data = '' } = {}) {
      box.write(`workspace/tasks/${id}_任务.md`, `# ${id}\n`);
      box.write(`workspace/tasks/${id}_状态.md`, `# ${id}状态\n## 任务状态\n- 状态：${mark}\n- 完成进度：1/1\n`);
      return box.write(`workspace/tasks/${id}_数据.md`, data);
    },

    /** The files of a folder whose names match, sorted. */
    filesIn: (folder = workspace.tasks, pattern = /./) =>
      (existsSync(folder) ? readdirSync(folder) : [])
        .filter((name) => pattern.test(name))
        .map((name) => join(folder, name))
        .sort(),

    age(days, paths = this.filesIn()) {
      const then = new Date(Date.now() - days * 86_400_000);
      for (const path of paths) lutimesSync(path, then, then);
    },

    /** Where each trashed file now lies, by its old path. */
    trashed() {
      return Object.fromEntries(
        this.filesIn(join(trash, 'info')).map((info) => [
          decodeURI(/^Path=(.*)$/m.exec(readFileSync(info, 'utf8'))[1]),
          info.replace('/info/', '/files/').replace('.trashinfo', ''),
        ]),
      );
    },
  };
}
