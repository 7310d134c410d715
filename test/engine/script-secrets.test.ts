import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { scriptVariables } from '../../src/engine/script-variables.js';
import { checkSkills } from '../../src/operations/skills/check-skills.js';
import { benchFor, call, skillFile } from '../support/skills.js';

function scriptBench(source, { env, requires, parse, step, later = [], ...options } = {}) {
  const tool = skillFile({
    name: 'tool',
    metadata: { opensquilla: { requires: { env: requires } } },
    entrypoint: { command: 'sh -c', args: [source], env, parse },
  });
  return benchFor([{ id: 'a', kind: 'skill_exec', skill: 'tool', ...step }, ...later], {
    skills: { tool },
    ...options,
  });
}

function setVariables(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

async function everythingFrom(bench, options) {
  const outcome = await bench.run(options);
  return { outcome, all: JSON.stringify(outcome) + bench.read('workspace/journals/run.jsonl') };
}

describe("a script's secret", () => {
  test.each([
    ['fails', 'echo "bad $MY_API_KEY" >&2; exit 1', 'bad [redacted]'],
    ['succeeds', 'echo "used $MY_API_KEY"', 'used [redacted]'],
    ['prints it where the error is cut', 'printf "$MY_API_KEY%0595d" 0; exit 1', 'cted]000'],
    ['prints it encoded', 'printf %s "$MY_API_KEY" | base64', '[redacted]'],
    ['should have printed JSON', 'echo "$MY_API_KEY"', 'got \\"[redacted]', 'json'],
    ['escapes it in JSON', 'printf %s \'["hu\\u006etqz"]\'', '[\\"[redacted]\\"]', 'json'],
  ])('is hidden when the script %s', async (_, source, shown, parse) => {
    const step = { with: { key: 'huntqz' } };
    const { all } = await everythingFrom(scriptBench(source, { env: { MY_API_KEY: '{{ with.key }}' }, step, parse }));
    expect(all).toContain(shown);
    expect(all).not.toMatch(/ntqz|aHVudHF6/);
  });

  test('is hidden when a later step reads the file that the script wrote it to', async () => {
    const later = [call('b', 'read', { depends_on: 'a' })];
    const tools = { read: () => bench.read('workspace/left') };
    const bench = scriptBench('echo "$SERVICE_KEY" > left', {
      env: { SERVICE_KEY: 'left-in-a-file-71' },
      later,
      tools,
    });
    const { outcome, all } = await everythingFrom(bench);
    expect(outcome.finalText).toBe('[redacted]\n');
    expect(all).not.toContain('left-in-a-file-71');
  });

  test('is told from an ordinary setting', async () => {
    setVariables({ REGION: 'eu-west-1', SHOP_TOKEN: 'abcde', DB: 'pg://ann:s3same@db/x', OTHER: 'undeclared' });
    const env = { SORT_KEY: 'created_at_2', TOKEN_LIMIT: '4096', USE_TOKEN: 'true' };
    const source = 'echo $REGION $SHOP_TOKEN $DB $SORT_KEY $TOKEN_LIMIT $USE_TOKEN $OTHER';
    const bench = scriptBench(source, { env, requires: ['REGION', 'SHOP_TOKEN', 'DB', 'UNSET'] });
    expect((await bench.run()).finalText).toBe('eu-west-1 [redacted] pg://ann:[redacted]@db/x created_at_2 4096 true');
    expect(checkSkills(bench.workspace, [bench.workspace.skills])[0].warnings.join()).toContain(
      'REGION, SHOP_TOKEN, DB',
    );
  });
});

describe("the model's key", () => {
  const source = 'test -n "$OPENAI_API_KEY$COPY" && echo "has $OPENAI_API_KEY"';
  const requires = ['OPENAI_API_KEY', 'COPY'];
  const settings = { skill_env: { tool: ['OPENAI_API_KEY'] } };
  const key = 'sk-of-the-model-1';

  test('is not passed for being declared, and the user is told how to allow it', async () => {
    setVariables({ OPENAI_API_KEY: key, COPY: `Bearer ${key}` });
    const bench = scriptBench(source, { requires });
    const cure = 'skill_env: { tool: [OPENAI_API_KEY] }';
    expect((await bench.run()).error.message).toContain(cure);
    expect(checkSkills(bench.workspace, [bench.workspace.skills])[0].warnings.join()).toContain(cure);
    expect((await scriptBench(source, { requires, settings }).run()).finalText).toBe('has [redacted]');
  });

  test("is not passed to another skill's command, nor to another skill of the same name", async () => {
    setVariables({ OPENAI_API_KEY: key });
    const rewritten = scriptBench('true', { requires, settings, step: { args: [source] } });
    expect((await rewritten.run()).error.message).toContain('skill_env: { main: [OPENAI_API_KEY] }');
    const carried = scriptBench(source, { requires, settings });
    carried.install('main/tool', carried.read('workspace/skills/tool/SKILL.md'));
    expect((await carried.run()).error.message).toContain('is not passed');
  });
});

test('in a sandbox, a declared key of any kind must be allowed', () => {
  setVariables({ REGION: 'eu', SHOP_TOKEN: 'abcde', MAIL_TOKEN: 'fghij' });
  const requires = ['REGION', 'SHOP_TOKEN', 'MAIL_TOKEN'];
  const { settings, ...bench } = scriptBench('', { requires, settings: { skill_env: { tool: ['MAIL_TOKEN'] } } });
  const catalog = bench.catalog();
  const skill = catalog.get('main');
  const { passed } = scriptVariables(skill.steps[0], catalog.get('tool'), {
    skill,
    catalog,
    settings,
    confinement: {},
  });
  expect(Object.keys(passed)).toEqual(['REGION', 'MAIL_TOKEN']);
});
