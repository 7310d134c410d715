import { Fault } from '../system/errors.js';
import { withModel } from '../workspace/model-settings.js';
import { PROGRAM } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import type { Endpoint } from './endpoint.js';
import type { Model } from './model.js';
import { windowOf } from './window.js';

export const NO_MODEL = `No model is set. Run \`${PROGRAM} init\`, or set OPENCLAW_MODEL with OPENAI_BASE_URL, OPENAI_API_KEY or both.`;

/** A key alone is not enough: many people have one in their shell for other programs. */
export function hasModel(settings: Settings, env: NodeJS.ProcessEnv = process.env): boolean {
  return endpointOf(settings, env) !== undefined;
}

/** A model with no time limit, pace or meter. Callers use it through `managed`. */
export interface Connection extends Model {
  endpoint: Endpoint;
}

/** Loads nothing and sends nothing until the first call. `name` picks a named model, or another on the same server. */
export function connectModel(settings: Settings, name?: string, env: NodeJS.ProcessEnv = process.env): Connection {
  const endpoint = endpointOf(withModel(settings, name), env);
  if (!endpoint) throw new Fault('permanent', NO_MODEL);
  let opening: Promise<Model['complete']> | undefined;
  return {
    name: endpoint.model,
    contextTokens: windowOf(endpoint.settings),
    endpoint,
    async complete(request) {
      opening ??= import('./chat.js').then(({ openChat }) => openChat(endpoint, settings.model.runtime));
      return (await opening)(request);
    },
  };
}

function endpointOf({ model }: Settings, env: NodeJS.ProcessEnv): Endpoint | undefined {
  const key = env[model.api_key_env]?.trim() || undefined;
  if (!model.name || !(model.base_url || key)) return undefined;
  return {
    model: model.name,
    // People paste the whole address from a server's `curl` example.
    url: model.base_url?.replace(/\/chat\/completions\/?$/, '') ?? 'https://api.openai.com/v1',
    key,
    keyVariable: model.api_key_env || 'the variable that api_key_env names',
    settings: model,
  };
}
