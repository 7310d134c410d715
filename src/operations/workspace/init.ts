import { existsSync } from 'node:fs';
import { Document, isMap, parseDocument } from 'yaml';
import { connectModel, hasModel } from '../../models/connect.js';
import { managed } from '../../models/managed.js';
import type { ToolOffer } from '../../models/model.js';
import { windowOf } from '../../models/window.js';
import { replaceFile } from '../../system/durable.js';
import { Fault, InputError, messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { readText } from '../../system/read.js';
import { makerAt, serverOf } from '../../workspace/model-servers.js';
import type { Workspace } from '../../workspace/paths.js';
import { loadSettings, MAX_SETTINGS_BYTES, parseSettings, type Settings } from '../../workspace/settings.js';

export interface ModelChoice {
  model?: string;
  baseUrl?: string;
  api?: string;
  keyVariable?: string;
  contextTokens?: number;
}

/** Tries a model with one call, and only then saves it, keeping the other settings. The key stays in the environment. */
export async function init(
  workspace: Workspace,
  choice: ModelChoice,
  onNotice?: (text: string) => void,
): Promise<{
  model: string;
  base_url?: string;
  api: string;
  settings: string;
  notes: string[];
  tool_problem?: string;
}> {
  const file = workspace.settingsFile;
  const current = loadSettings(workspace).model;
  const model = choice.model ?? current.name;
  const { api: was, url } = serverOf(current);
  // At a maker's own address, `--api anthropic` can only mean Anthropic's.
  const leavesMaker = choice.api?.toLowerCase() === 'anthropic' && was !== 'anthropic' && makerAt(url);
  const baseUrl = choice.baseUrl ?? (leavesMaker ? undefined : current.base_url);
  if (!model)
    throw new InputError(
      'Name a model with --model. For Anthropic, add --api anthropic. For any other server but OpenAI, add --base-url, as in http://127.0.0.1:11434/v1.',
    );
  if (baseUrl && /\/\/[^/]*@|\?/.test(baseUrl)) {
    throw new InputError(
      '--base-url: holds a password or a query, which would be saved. Put the key in an environment variable.',
    );
  }

  const document: Document = existsSync(file) ? parseDocument(readText(file, MAX_SETTINGS_BYTES)) : new Document({});
  if (!isMap(document.get('model'))) document.set('model', document.createNode({}));
  const next = serverOf({ base_url: baseUrl, api: leavesMaker ? 'anthropic' : current.api }).url;
  if (document.hasIn(['model', 'name']) && URL.canParse(next) && new URL(next).origin !== new URL(url).origin) {
    // The old server's protocol may not suit the new one, and a maker must not get the old one's key.
    for (const key of ['base_url', 'api', ...(makerAt(next) ? ['api_key_env'] : [])]) document.deleteIn(['model', key]);
  }
  const fields = {
    name: model,
    base_url: baseUrl,
    api: choice.api,
    api_key_env: choice.keyVariable,
    context_tokens: choice.contextTokens,
  };
  for (const [key, value] of Object.entries(fields)) if (value !== undefined) document.setIn(['model', key], value);
  const settings = parseSettings(document.toJS(), 'The choice of model');
  const { api, keyVariable: variable } = serverOf(settings.model);
  if (!hasModel(settings))
    throw new InputError(`${variable} is not set. Export your key in it, or name a local server with --base-url.`);

  onNotice?.(`Asking ${model} for one word…`);
  const toolProblem = await testModel(settings).catch((error: unknown) => {
    if (error instanceof Error && / 401\b/.test(error.message) && !settings.model.api_key_env && !makerAt(next))
      error.message += `\n${t`To give it a key, export the key in a variable and run init again with --key-variable NAME.`}`;
    throw error;
  });
  replaceFile(file, document.toString());
  const overriding = Object.entries({ OPENCLAW_MODEL: model, OPENAI_BASE_URL: baseUrl }).filter(
    ([name, value]) => process.env[name] && process.env[name] !== value,
  );
  const notes = [
    ...(process.env[variable] ? [`The key is read from ${variable} each time, and is not saved.`] : []),
    ...overriding.map(([name]) => `⚠️ ${name} is set in your environment, and wins over this. Unset it.`),
    ...windowWarning(settings),
  ];
  return { model, base_url: baseUrl, api, settings: file, notes, tool_problem: toolProblem };
}

const TRIAL_TOOL: ToolOffer = {
  name: 'note',
  description: 'Saves a note. Not needed now.',
  parameters: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
};

/**
 * One request, with a tool on offer as an agent's has. Any reply will do, since a model that thinks first may not get
 * as far as the word. Gives the problem if the model answers only without the tool, and throws if it does not at all.
 */
export async function testModel(settings: Settings): Promise<string | undefined> {
  const model = connectModel({
    ...settings,
    model: { ...settings.model, timeout_seconds: Math.min(120, settings.model.timeout_seconds) },
  });
  const ask = (tools?: ToolOffer[]): Promise<unknown> =>
    managed(model, { settings }).complete({
      messages: [{ role: 'user', content: 'Reply with the word: ready' }],
      maxTokens: 16,
      tools,
    });
  try {
    await ask([TRIAL_TOOL]);
    return undefined;
  } catch (error) {
    if (!(error instanceof Fault && (error.kind === 'other' || /\btool|\bfunction/i.test(error.message)))) throw error;
    await ask();
    return `It can read sources, but cannot be an agent. ${messageOf(error)}`;
  }
}

/** Only Ollama needs this warning. Other servers reject a prompt that is too long, and we then send less. */
export function windowWarning({ model }: Settings): string[] {
  if (!model.base_url?.includes(':11434')) return [];
  return [
    `Ollama cuts long prompts without saying so. Its context length must be at least model.context_tokens, now ${windowOf(model)}.`,
  ];
}
