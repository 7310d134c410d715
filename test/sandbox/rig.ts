import { mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished, test, vi } from 'vitest';
import { sandboxProblem } from '../../src/sandbox/check.js';
import { findProgram } from '../../src/system/programs.js';

/** A test that starts a sandbox. Where the programs are required, only a machine that forbids namespaces skips it. */
export function testConfined(title, body) {
  test(title, async (context) => {
    context.skip(process.platform !== 'linux', 'it reads /proc and uses 127.0.0.2');
    const problem = await sandboxProblem();
    const mayBeSkipped = !process.env.REQUIRE_PROGRAMS?.split(' ').includes('bwrap') || problem?.includes('forbids');
    if (problem && mayBeSkipped) {
      process.stderr.write(`Skipped "${title}": ${problem}\n`);
      context.skip(problem);
    }
    return body(context);
  });
}

export function withEnvironment(env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** A server that git can list as an empty repository. Only 127.0.0.1 is the sandbox's own, so others go to its proxy. */
export async function hostAt(address) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.end(request.url.endsWith('HEAD') ? 'ref: refs/heads/main\n' : '');
  });
  await new Promise((resolve) => server.listen(0, address, resolve));
  onTestFinished(() => void server.close());
  return { host: `${address}:${server.address().port}`, requests };
}

/** A PATH that has only these programs. */
export function pathWith(box, ...programs) {
  const folder = box.path('only');
  mkdirSync(folder);
  for (const program of programs) symlinkSync(findProgram(program, '.'), join(folder, program));
  return folder;
}

/** Shell that prints `name: yes` or `name: no` for each of these, by whether it succeeds. */
export const trying = (attempts) =>
  Object.entries(attempts)
    .map(([name, script]) => `if (${script}) >/dev/null 2>&1; then echo '${name}: yes'; else echo '${name}: no'; fi`)
    .join('\n');

/** The names that `trying` printed with `yes`. */
export const succeeded = (text) => [...text.matchAll(/^(.+): yes$/gm)].map(([, name]) => name);
