import { onTestFinished, vi } from 'vitest';
import { run } from '../../src/operations/tasks/run.js';
import { board } from './board.js';

const NO_MODEL = { OPENAI_BASE_URL: '', OPENAI_API_KEY: '', OPENCLAW_MODEL: '' };

/**
 * A `board` whose `run` is the operation behind `tasks run --yes`, called in this process. It takes that operation's
 * options, and gives the command's `json` and the approval's `question`. With `in-process.ts`, it starts no Node at all.
 */
export function quickBoard(subtasks, options) {
  const box = board(subtasks, options);
  onTestFinished(() => void vi.unstubAllEnvs());
  return {
    ...box,
    async run(given = {}) {
      for (const [name, value] of Object.entries({ ...NO_MODEL, ...box.env })) vi.stubEnv(name, value);
      const questions = [];
      const approve = (question) => questions.push(question) > 0;
      const { aggregation } = await run(box.workspace, { file: box.path('plan.yaml'), approve, ...given });
      return { json: { ...aggregation, subtasks: aggregation.views }, question: questions[0] };
    },
  };
}
