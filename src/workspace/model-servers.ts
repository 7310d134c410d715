import type { Api } from './model-settings.js';

interface Server {
  base_url?: string;
  api?: Api;
  /** '' for a named model on a server of its own, which gets no key that was not meant for it. */
  api_key_env?: string;
}

const OPENAI = { url: 'https://api.openai.com/v1', api: 'responses', keyVariable: 'OPENAI_API_KEY' } as const;
const ANTHROPIC = { url: 'https://api.anthropic.com/v1', api: 'anthropic', keyVariable: 'ANTHROPIC_API_KEY' } as const;

export const MAKERS_KEY_VARIABLES: string[] = [OPENAI.keyVariable, ANTHROPIC.keyVariable];

/** The maker whose own server this is. */
export function makerAt(url: string): typeof OPENAI | typeof ANTHROPIC | undefined {
  if (/^https:\/\/([a-z]+\.)?api\.openai\.com(:443)?([/?]|$)/i.test(url)) return OPENAI;
  return /^https:\/\/api\.anthropic\.com(:443)?([/?]|$)/i.test(url) ? ANTHROPIC : undefined;
}

/** A server's settings with their defaults, which depend on each other and so are not in the schema. */
export function serverOf({ base_url, api, api_key_env }: Server): { url: string; api: Api; keyVariable: string } {
  const url = base_url ?? (api === 'anthropic' ? ANTHROPIC : OPENAI).url;
  const maker = makerAt(url);
  const keyVariable = api_key_env || (maker?.keyVariable ?? api_key_env ?? OPENAI.keyVariable);
  return { url, api: api ?? maker?.api ?? 'chat', keyVariable };
}

/** Whether a named model is on another server than `model`. Its `api` alone can name a maker's. */
export function hasOwnServer(named: Server, model: Server): boolean {
  if (named.base_url || !named.api) return Boolean(named.base_url);
  const { api, url } = serverOf(model);
  return named.api === 'anthropic' ? api !== 'anthropic' : !model.base_url && url !== OPENAI.url;
}
