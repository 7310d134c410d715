import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { makerAt, serverOf } from '../workspace/model-servers.js';
import { type Api, withModel } from '../workspace/model-settings.js';
import { PROGRAM } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import { type Endpoint, PATHS } from './endpoint.js';
import type { Model } from './model.js';
import { windowOf } from './window.js';

export const noModel = () =>
  t`No model is set. Run \`${PROGRAM} init\`, or set OPENCLAW_MODEL with OPENAI_BASE_URL, OPENAI_API_KEY or both.`;

/** A key alone is not enough: many people have one in their shell for other programs. */
export function hasModel(settings: Settings, env: NodeJS.ProcessEnv = process.env): boolean {
  return endpointOf(settings, undefined, env) !== undefined;
}

/** A model with no time limit, pace or meter. Callers use it through `managed`. */
export interface Connection extends Model {
  endpoint: Endpoint;
}

/** Loads nothing and sends nothing until the first call. `name` picks a named model, or another on the same server. */
export function connectModel(settings: Settings, name?: string, env: NodeJS.ProcessEnv = process.env): Connection {
  const endpoint = endpointOf(settings, name, env);
  if (!endpoint) throw new Fault('permanent', whyNoModel(withModel(settings, name)));
  let opening: Promise<Model['complete']> | undefined;
  return {
    name: endpoint.model,
    contextTokens: windowOf(endpoint.settings),
    endpoint,
    async complete(request) {
      opening ??= import('./open.js').then(({ openModel }) => openModel(endpoint, env));
      return (await opening)(request);
    },
  };
}

/** `noModel`, unless all that is missing is a key which that does not name. */
export function whyNoModel({ model }: Settings): string {
  const { keyVariable } = serverOf(model);
  const isUsual = keyVariable === 'OPENAI_API_KEY' && model.api_key_env !== '';
  return model.name && !isUsual ? t`The model ${model.name} needs a key. Set ${keyVariable}.` : noModel();
}

function endpointOf(settings: Settings, name: string | undefined, env: NodeJS.ProcessEnv): Endpoint | undefined {
  const { model } = withModel(settings, name);
  const { url, api, keyVariable: usual } = serverOf(model);
  const maker = makerAt(url);
  // Anthropic's server also speaks Chat Completions, so its key is often in OpenAI's variable.
  const isMisfiled = maker?.api === 'anthropic' && !model.api_key_env && env.OPENAI_API_KEY?.startsWith('sk-ant-');
  const keyVariable = isMisfiled && !env[usual] ? 'OPENAI_API_KEY' : usual;
  const key = env[keyVariable]?.trim() || undefined;
  if (!model.name || !(model.base_url || key)) return undefined;
  return {
    model: model.name,
    url: baseOf(url, api),
    api,
    key,
    keyVariable: keyVariable || t`the variable that api_key_env names`,
    takesOpenAiHeaders: maker ? maker.api !== 'anthropic' : url === settings.model.base_url,
    settings: model,
  };
}

/** People paste the whole address from a server's `curl` example, and Anthropic's clients take one without /v1. */
function baseOf(written: string, api: Api): string {
  const [, address = '', query = ''] = /^(.*?)\/*(\?.*)?$/s.exec(written) ?? [];
  const path = [PATHS.chat, PATHS[api]].find((end) => address.endsWith(end));
  const base = path ? address.slice(0, -path.length) : address;
  return (api === 'anthropic' && !path && !base.endsWith('/v1') ? `${base}/v1` : base) + query;
}
