import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { boundByPermissions, CLI, sandbox } from '../support/sandbox.js';

const steps = [{ id: 'find', kind: 'tool_call', tool: 'search_files', tool_args: { pattern: 'temple' } }];
const planOf = (source) => ({ goal: 'Temples', subtasks: [{ name: 'a', goal: 'List them', sources: [source] }] });

/** Runs the CLI while `guides/locked` may not be listed. */
function runLockedOut(context, args, files = {}) {
  const prefix = boundByPermissions(context);
  const box = sandbox({ 'guides/locked/a.md': 'temple', 'guides/open.md': 'temple', ...files });
  const locked = box.path('guides/locked');
  chmodSync(locked, 0);
  const options = { cwd: box.dir, env: box.env, encoding: 'utf8' };
  const result = spawnSync('env', [...prefix, process.execPath, CLI, ...args], options);
  chmodSync(locked, 0o755);
  return { box, locked, ...result };
}

test.for(['guides', 'guides/**/*.md', 'guides/*/a.md'])('a plan does not leave it out of %s', (source, context) => {
  const files = { 'plan.yaml': planOf(source) };
  const { status, stderr, locked } = runLockedOut(context, ['tasks', 'plan', '--file', 'plan.yaml'], files);
  expect([status, stderr]).toEqual([2, expect.stringContaining(`${locked} cannot be read`)]);
});

test('a glob that does not lead into it is planned', (context) => {
  const files = { 'plan.yaml': planOf('guides/*.md') };
  expect(runLockedOut(context, ['tasks', 'plan', '--file', 'plan.yaml'], files).status).toBe(0);
});

test('search_files goes on past it, and names it', (context) => {
  const skill = `---\n${JSON.stringify({ kind: 'meta', composition: { steps } })}\n---\n`;
  const files = { 'workspace/skills/find/SKILL.md': skill };
  const { box, locked, stdout } = runLockedOut(context, ['skills', 'run', 'find', '--source', 'guides'], files);
  expect(stdout).toContain(`${box.path('guides/open.md')} offset=0: temple`);
  expect(stdout).toContain(`[Files not searched: 1. ${locked}: permission denied`);
});
