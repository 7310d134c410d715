import * as z from 'zod';
import { hasOwnServer } from './model-servers.js';
import { httpUrl, optionalSection, section, variableName } from './setting-shapes.js';

export const MAX_PARALLEL = 1024;
const APIS = ['chat', 'responses', 'anthropic'] as const;
export type Api = (typeof APIS)[number];

const seconds = z.number().positive().max(86_400);

/** What belongs to a server and an account on it. A named model with no `base_url` takes these from `model`. */
const SERVER = {
  base_url: httpUrl.optional(),
  api_key_env: variableName.optional(),
  /** Default: the best one at a known address, else `chat`. */
  api: z.string().toLowerCase().pipe(z.enum(APIS)).optional(),
  stream: z.boolean().optional(),
  requests_per_minute: z.number().positive().optional(),
  tokens_per_minute: z.number().positive().optional(),
};

/** What belongs to one model. */
const OWN = {
  name: z.string().min(1).optional(),
  /** Read it through `windowOf`, which has the default. */
  context_tokens: z.int().min(1000).optional(),
  /** The model takes images, and reads scans in place of tesseract. */
  vision: z.boolean().default(false),
  /** Merged into every request. */
  extra_body: z.record(z.string(), z.unknown()).optional(),
};

export const modelSchema = section({
  ...SERVER,
  ...OWN,
  /** Chooses nothing now: the protocols are the runtimes. */
  runtime: z.enum(['native', 'agents-sdk']).default('native'),
  timeout_seconds: seconds.default(1800),
  stall_seconds: seconds.default(90),
  outage_minutes: z.number().min(0).max(10_080).default(60),
  /** The most calls that one project has in flight. */
  parallel: z.int().min(1).max(MAX_PARALLEL).default(16),
});

export const namedModelsSchema = z
  .record(
    z.string(),
    optionalSection({ ...SERVER, ...OWN, timeout_seconds: seconds.optional(), stall_seconds: seconds.optional() }),
  )
  .default({});

const modelName = z.string().min(1).optional();

/** The models that plan, review and write the answer. Default: `model`, which also reads. */
export const rolesSchema = section({ plan: modelName, review: modelName, write: modelName });

interface Models {
  model: z.infer<typeof modelSchema>;
  models: z.infer<typeof namedModelsSchema>;
}

/** The settings with another model as `model`: one from `models`, or else the model of that name on the same server. */
export function withModel<Settings extends Models>(settings: Settings, name: string | undefined): Settings {
  if (!name) return settings;
  const { model, models } = settings;
  const named = Object.hasOwn(models, name) ? models[name] : undefined;
  if (!named) return { ...settings, model: { ...model, name } };
  const { runtime, timeout_seconds, stall_seconds, outage_minutes, parallel } = model;
  const common = { runtime, timeout_seconds, stall_seconds, outage_minutes, parallel };
  // No key is sent to a server that it was not named for.
  const server = hasOwnServer(named, model) ? { api_key_env: '' } : model;
  const own = { name, context_tokens: undefined, extra_body: undefined };
  return { ...settings, model: { ...server, ...common, ...own, ...named } };
}
