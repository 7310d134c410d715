import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { identify } from '../../../src/system/processes.js';
import { benchFor, skillFile } from '../../support/skills.js';

const FOLDER = "my {{ tool's }}";
const REPORT = `const stdin = require('fs').readFileSync(0, 'utf8');
console.log(JSON.stringify({ args: process.argv.slice(2), stdin, cwd: process.cwd(), env: process.env }));`;

function benchWith(script, entrypoint, step) {
  const manifest = entrypoint && { command: 'node {baseDir}/run.cjs', ...entrypoint };
  return benchFor([{ id: 'a', kind: 'skill_exec', skill: 'tool', ...step }], {
    skills: { [FOLDER]: skillFile({ name: 'tool', entrypoint: manifest }) },
    files: { [`workspace/skills/${FOLDER}/run.cjs`]: script },
  });
}

test("runs a skill's manifest in the workspace, with no shell and a minimal environment", async () => {
  vi.stubEnv('OPENAI_API_KEY', 'sk-not-for-scripts');
  onTestFinished(() => vi.unstubAllEnvs());
  const manifest = {
    command: "node {baseDir}/run.cjs 'two words'",
    args: ['{{ with.query }}', '', '{{ baseDir }}', 3],
    stdin: '清水寺 {{ input }}',
    env: { GIVEN: '{{ with.n }}', EMPTY: '' },
  };
  const bench = benchWith(REPORT, manifest, { with: { query: '{{ input }}', n: 2 } });
  const input = '$(id); {baseDir} {{ 1 }}';
  const seen = JSON.parse((await bench.run({ input })).finalText);
  const args = ['two words', input, '', `${bench.workspace.skills}/${FOLDER}`, '3'];
  expect(seen).toMatchObject({ args, stdin: `清水寺 ${input}`, cwd: bench.workspace.root, env: { GIVEN: '2' } });
  expect(Object.keys(seen.env).filter((name) => /OPENAI|EMPTY/.test(name))).toEqual([]);
});

test("runs a script that the step names, in the skill's folder", async () => {
  const step = {
    skill_exec_entrypoint: 'run.cjs',
    skill_exec_args: ['{{ input }}'],
    skill_exec_stdin: 'in',
    parse_mode: 'json',
  };
  const bench = benchWith(REPORT, undefined, step);
  const seen = JSON.parse((await bench.run({ input: 'x' })).finalText);
  expect(seen).toMatchObject({ args: ['x'], stdin: 'in', cwd: `${bench.workspace.skills}/${FOLDER}` });
});

test.each([
  ['text', ' a\r\nb \n', 'a\nb'],
  ['lines', 'a,b\r\n\n c\n', '["a,b", " c"]'],
  [
    'json',
    '{"2":"\\u6e05: \\",","1":\n[12345678901234567890,1.0]}',
    '{"2": "清: \\",", "1": [12345678901234567890, 1.0]}',
  ],
])('parse: %s', async (parse, printed, output) => {
  expect((await benchWith(`process.stdout.write(${JSON.stringify(printed)})`, { parse }).run()).finalText).toBe(output);
});

test.each([
  ['console.error("no key"); process.exit(3)', 'tool exited with status 3: no key'],
  ['console.log("oops")', 'expected the program to print JSON, and got "oops"'],
])('says why it failed (%#)', async (script, message) => {
  const { error } = await benchWith(script, { parse: 'json' }).run();
  expect(error).toMatchObject({ code: 'skill_exec_failed', message: `step a: ${message}` });
});

test('a time-out ends the program', async () => {
  const bench = benchWith('', { command: "sh -c 'echo $$; exec tail -f /dev/null'", timeout: 0.7 });
  const { error } = await bench.run();
  expect(error.code).toBe('step_timeout');
  expect(identify(Number(/: (\d+)$/.exec(error.message)[1]))).toBeUndefined();
});

test('assembles files first', async () => {
  const assemble = [{ into: 'draft/a.txt', from_template: 'for {{ input }}' }];
  const bench = benchWith('console.log(require("fs").readFileSync("draft/a.txt", "utf8"))', { cwd: 'job', assemble });
  expect((await bench.run({ input: 'you' })).finalText).toBe('for you');
});

test.each([{ cwd: '../outside' }, { cwd: 'link' }, { assemble: [{ into: 'link/a.txt', from_template: '' }] }])(
  '%j may not leave the workspace',
  async (manifest) => {
    const bench = benchWith('require("fs").writeFileSync("a.txt", "")', manifest);
    mkdirSync(bench.path('outside'));
    symlinkSync(bench.path('outside'), bench.path('workspace/link'));
    expect((await bench.run()).error.message).toContain('is outside the workspace');
    expect(existsSync(bench.path('outside/a.txt'))).toBe(false);
  },
);
