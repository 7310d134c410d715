import { expect, onTestFinished, test, vi } from 'vitest';
import { connectModel, hasModel, noModel } from '../../src/models/connect.js';
import { tuningFor } from '../../src/models/tuning.js';
import { keyVariables, loadSettings, parseSettings } from '../../src/workspace/settings.js';
import { APIS, modelServer } from '../support/model-server.js';
import { sandbox } from '../support/sandbox.js';

const HELLO = { messages: [{ role: 'user', content: 'Hello' }] };
const settingsFor = (env, model = {}) =>
  loadSettings(sandbox({ 'workspace/orchestrator.yaml': { model } }).workspace, env);

test.each([
  [{}],
  [{ OPENAI_API_KEY: 'key' }],
  [{ OPENCLAW_MODEL: 'm' }],
  [{ OPENCLAW_MODEL: 'm', OPENAI_API_KEY: ' ' }],
  [{ OPENAI_BASE_URL: 'http://127.0.0.1/v1', OPENAI_API_KEY: 'key' }],
])('no model is set by %j', (env) => {
  expect(hasModel(settingsFor(env), env)).toBe(false);
  expect(() => connectModel(settingsFor(env), undefined, env)).toThrow(
    expect.objectContaining({ kind: 'permanent', message: noModel() }),
  );
});

test.each([[{ OPENAI_API_KEY: 'key' }], [{ OPENAI_BASE_URL: 'http://127.0.0.1/v1' }]])(
  'a name and %j set one',
  (env) => {
    expect(hasModel(settingsFor(env, { name: 'm' }), env)).toBe(true);
  },
);

test('another name picks another model on the same server', async () => {
  const { env, requests } = await modelServer(['Hi']);
  const model = connectModel(settingsFor(env, { context_tokens: 9000 }), 'small', env);
  await model.complete(HELLO);
  expect([model.name, model.contextTokens, requests[0].model]).toEqual(['small', 9000, 'small']);
});

test("OpenAI's own servers get max_completion_tokens from the start", () => {
  const refused = (url) => [...tuningFor({ url, settings: {} }).refused];
  expect([refused('https://api.openai.com/v1'), refused('http://localhost:11434/v1')]).toEqual([['max_tokens'], []]);
});

test('runtime: agents-sdk still works', async () => {
  const { env } = await modelServer(['Hi']);
  const model = connectModel(settingsFor(env, { runtime: 'agents-sdk' }), undefined, env);
  expect(await model.complete(HELLO)).toMatchObject({ text: 'Hi' });
});

const KEYS = { OPENAI_API_KEY: 'open', ANTHROPIC_API_KEY: 'anth', MINE: 'mine' };
const OPENAI = 'https://api.openai.com/v1';
const ANTHROPIC = 'https://api.anthropic.com/v1';
const LOCAL = 'http://127.0.0.1:1';

// Nothing is sent until a model is called.
test.each([
  [{}, undefined, ['responses', OPENAI, 'open']],
  [{ api: 'chat' }, undefined, ['chat', OPENAI, 'open']],
  [{ api: 'anthropic' }, undefined, ['anthropic', ANTHROPIC, 'anth']],
  [{ base_url: 'https://api.anthropic.com' }, undefined, ['anthropic', ANTHROPIC, 'anth']],
  [
    { base_url: 'https://api.anthropic.com.example/v1' },
    undefined,
    ['chat', 'https://api.anthropic.com.example/v1', 'open'],
  ],
  [{ base_url: LOCAL, api: 'anthropic' }, undefined, ['anthropic', `${LOCAL}/v1`, 'open']],
  [{ base_url: `${LOCAL}/v1/`, api: 'anthropic' }, undefined, ['anthropic', `${LOCAL}/v1`, 'open']],
  [{ base_url: `${LOCAL}/v1/messages?a=1`, api: 'anthropic' }, undefined, ['anthropic', `${LOCAL}/v1?a=1`, 'open']],
  [{ base_url: LOCAL, api_key_env: 'MINE' }, { api: 'anthropic' }, ['anthropic', ANTHROPIC, 'anth']],
  [{ base_url: LOCAL, api_key_env: 'MINE' }, { api: 'responses' }, ['responses', LOCAL, 'mine']],
  [{ base_url: LOCAL, api: 'anthropic' }, { api: 'anthropic' }, ['anthropic', `${LOCAL}/v1`, 'open']],
  [{ api: 'anthropic', api_key_env: 'MINE' }, { api: 'responses' }, ['responses', OPENAI, 'open']],
  [{ api: 'anthropic' }, { base_url: OPENAI }, ['responses', OPENAI, 'open']],
  [{ api: 'anthropic' }, { base_url: LOCAL }, ['chat', LOCAL, undefined]],
  [{}, { base_url: LOCAL, api: 'anthropic' }, ['anthropic', `${LOCAL}/v1`, undefined]],
])('model %j with the named model %j uses %j, also on a worker', (model, named, expected) => {
  const parsed = parseSettings({ model: { name: 'm', ...model }, models: named && { other: named } }, 'test');
  for (const settings of [parsed, parseSettings(JSON.parse(JSON.stringify(parsed)), 'mirror')]) {
    const { api, url, key, keyVariable } = connectModel(settings, named && 'other', KEYS).endpoint;
    expect([api, url, key]).toEqual(expected);
    if (key) expect(keyVariables(settings)).toContain(keyVariable);
  }
});

test("Anthropic gets what OPENAI_API_KEY holds only if that is Anthropic's key", () => {
  const settings = parseSettings({ model: { name: 'm', api: 'anthropic' } }, 'test');
  expect(() => connectModel(settings, undefined, { OPENAI_API_KEY: 'sk-proj-1' })).toThrow('Set ANTHROPIC_API_KEY.');
  expect(connectModel(settings, undefined, { OPENAI_API_KEY: 'sk-ant-1' }).endpoint.key).toBe('sk-ant-1');
});

test.each(APIS)("over %s, a named model's server gets nothing from the makers' variables", async (api) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const { url, requests } = await modelServer(['Hi']);
  for (const maker of ['OPENAI', 'ANTHROPIC']) {
    for (const name of ['API_KEY', 'AUTH_TOKEN', 'ADMIN_KEY', 'ORG_ID']) vi.stubEnv(`${maker}_${name}`, 'private');
    vi.stubEnv(`${maker}_CUSTOM_HEADERS`, 'X-Key: private').stubEnv(`${maker}_BASE_URL`, `${url}/private`);
  }
  await connectModel(parseSettings({ models: { other: { base_url: url, api } } }, 'test'), 'other').complete(HELLO);
  expect(JSON.stringify([requests[0].url, requests[0].headers])).not.toMatch(/private|unused/);
});
