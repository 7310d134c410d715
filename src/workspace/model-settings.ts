import * as z from 'zod';
import { hasOwnServer } from './model-servers.js';
import { httpUrl, optionalSection, section, variableName } from './setting-shapes.js';

export const MAX_PARALLEL = 1024;
const APIS = ['chat', 'responses', 'anthropic'] as const;
export type Api = (typeof APIS)[number];

const seconds = z.number().positive().max(86_400);
const requestSeconds = seconds.describe('For one whole request.');
const stallSeconds = seconds.describe('The silence after which a stream is sent again.');

/** What belongs to a server and an account on it. A named model with no `base_url` takes these from `model`. */
const SERVER = {
  base_url: httpUrl.optional().describe("Usually ends in `/v1`. Default: the maker's."),
  api_key_env: variableName
    .optional()
    .describe('The variable with the key. Default: `OPENAI_API_KEY`, or `ANTHROPIC_API_KEY` at Anthropic.'),
  api: z
    .string()
    .toLowerCase()
    .pipe(z.enum(APIS))
    .optional()
    .describe('`chat`, `responses` or `anthropic`. Default: by the address.'),
  stream: z.boolean().optional().describe('`false` turns streaming off.'),
  requests_per_minute: z.number().positive().optional().describe('A rate limit to stay under.'),
  tokens_per_minute: z.number().positive().optional().describe('A rate limit to stay under.'),
};

/** What belongs to one model. */
const OWN = {
  name: z.string().min(1).optional().describe("The model's name on the server."),
  // Read it through `windowOf`, which has the default.
  context_tokens: z.int().min(1000).optional().describe('The window that the server really gives.'),
  vision: z.boolean().default(false).describe('The model takes images, and reads scans.'),
  extra_body: z
    .record(z.string(), z.unknown())
    .optional()
    .describe('Merged into every request. `null` removes a field.'),
};

export const modelSchema = section({
  ...SERVER,
  ...OWN,
  runtime: z
    .enum(['native', 'agents-sdk'])
    .default('native')
    .describe('`agents-sdk` is accepted, and changes nothing.'),
  timeout_seconds: requestSeconds.default(1800),
  stall_seconds: stallSeconds.default(90),
  outage_minutes: z.number().min(0).max(10_080).default(60).describe('How long a project waits for the server.'),
  parallel: z.int().min(1).max(MAX_PARALLEL).default(16).describe('The most calls that a project has in flight.'),
});

export const namedModelsSchema = z
  .record(
    z.string(),
    optionalSection({
      ...SERVER,
      ...OWN,
      timeout_seconds: requestSeconds.optional(),
      stall_seconds: stallSeconds.optional(),
    }),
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
