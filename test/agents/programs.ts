import { networkInterfaces } from 'node:os';

/** The files of a home folder, and the variables, that point each program at a scripted model. */
export function setUpFor(url) {
  if (Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
    throw new Error('The real programs run only where there is no network. Use `npm run test:agents`.');
  const key = 'sk-test-0123456789';
  const local = {
    baseUrl: url,
    api: 'openai-completions',
    apiKey: 'none',
    models: [{ id: 'scripted', name: 'Scripted' }],
  };
  const { origin } = new URL(url);
  return {
    home: {
      '.codex/config.toml': `model = "gpt-5.5"\nmodel_provider = "local"\n[model_providers.local]\nname = "local"\nbase_url = "${url}"\nenv_key = "OPENAI_API_KEY"\n`,
      '.pi/agent/models.json': JSON.stringify({ providers: { local } }),
      '.openclaw/openclaw.json': JSON.stringify({ models: { providers: { local } } }),
    },
    env: {
      ...{ ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: key, OPENAI_BASE_URL: url, OPENAI_API_KEY: key },
      ...{ GOOGLE_GEMINI_BASE_URL: origin, GEMINI_API_KEY: key, PI_OFFLINE: '1' },
    },
  };
}

/** What a subtask needs to run on each. */
export const AGENTS = {
  claude: { agent: 'claude' },
  codex: { agent: 'codex' },
  gemini: { agent: 'gemini', model: 'gemini-2.5-pro' },
  pi: { agent: 'pi', model: 'local/scripted' },
  openclaw: { agent: 'openclaw', model: 'local/scripted' },
};
