// What the programs that stand in as subagents are written with. They run in the plan file's folder.
import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const { env } = process;
export const id = env.OPENCLAW_TASK_ID;
export const name = id.replace(/_\d{8}$/, '');
export const hop = Number(env.OPENCLAW_HOP);

/** A line in `events`, which the test reads. */
export const log = (text) => appendFileSync('events', `${text}\n`);

/** One of the subagent's commands. */
export const tasks = (verb, args = [], input = '') =>
  spawnSync('openclaw-tasks', ['tasks', verb, id, ...args], { input, encoding: 'utf8' });

/** The other way to report: by writing the two files. */
export const data = (text) => appendFileSync(env.OPENCLAW_DATA_FILE, `${text}\n`);
export function tag(word, fields = {}) {
  const lines = Object.entries({ tag: word, ...fields }).map(([key, value]) => `${key}: ${value}`);
  writeFileSync(env.OPENCLAW_STATUS_FILE, `## Subagent Return\n${lines.join('\n')}\n`);
}

/** Waits until the test makes this file, or takes the folder away. */
export async function gate(file) {
  while (!existsSync(file)) {
    if (!existsSync(env.OPENCLAW_TASK_FILE)) process.exit(1);
    await sleep(10);
  }
}
