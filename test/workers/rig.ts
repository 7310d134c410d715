import { status } from '../../src/views/status.js';
import { board } from '../support/board.js';
import { endsWithTest, redisServer, worker } from '../support/redis.js';

export const metaSkill = (name, steps) => ({
  [`workspace/skills/${name}/SKILL.md`]: `---\n${JSON.stringify({ name, kind: 'meta', final_text_mode: 'raw', composition: { steps } })}\n---\n`,
});

/** One model call for each source, whose prompt is the source's text. */
export const ECHO = metaSkill('echo', [{ id: 'ask', kind: 'llm_chat', with: { task: '{{ inputs.source_text }}' } }]);

/** Files named `a.md` and so on, each of which holds its name. */
export const sourcesNamed = (...names) => Object.fromEntries(names.map((name) => [`${name}.md`, name]));

/** A `board` with a Redis of its own. Only its workers have `env`, and so the model. They have its skills too. */
export async function remoteBoard(subtasks, { env, lockSeconds, ...options } = {}) {
  const redis = await redisServer();
  const workers = lockSeconds && { workers: { lock_seconds: lockSeconds } };
  const settings = { ...options.settings, ...workers };
  const box = board(subtasks, { ...options, settings });
  endsWithTest(box);
  const skills = Object.entries(options.files ?? {}).filter(([name]) => name.startsWith('workspace/skills/'));
  return {
    ...box,
    redis,
    run: (...flags) => box.run('--redis', redis.url, ...flags),
    startRun: (...flags) => box.startRun('--redis', redis.url, ...flags),
    addWorker: (...flags) => worker(redis.url, { flags, env, files: Object.fromEntries(skills), settings }),
  };
}

export const viewsByName = (box) =>
  Object.fromEntries(status(box.workspace, 'job').groups[0].views.map((view) => [view.name, view]));

/** A promise with its own `open`, for a model's reply that the test holds back. */
export function latch() {
  let open = null;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}
