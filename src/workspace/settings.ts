import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod';
import { checkShape } from '../system/documents.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { readText } from '../system/read.js';
import { addSecret } from '../system/secrets.js';
import { parseYaml } from '../system/yaml.js';
import { agentPresetSchema } from './agent-preset.js';
import { serverOf } from './model-servers.js';
import { modelSchema, namedModelsSchema, rolesSchema, withModel } from './model-settings.js';
import { notifySchema } from './notify-setting.js';
import { expandHome, type Workspace } from './paths.js';
import { pricesSchema } from './price-settings.js';
import { httpUrl, optionalSection, section, variableName } from './setting-shapes.js';

const word = z.union([z.string(), z.number(), z.boolean()], { error: () => t`expected text` }).transform(String);

const mcpServer = optionalSection({
  command: z.string().min(1).optional(),
  args: z.array(word).default([]),
  env: z.record(z.string(), word).default({}),
  /** Variables handed on from our own environment, which is how a program gets its keys. */
  pass_env: z.array(variableName).default([]),
  url: httpUrl.optional(),
  api_key_env: variableName.optional(),
  tools: z.array(z.string()).optional().describe('The tools to take. Default: all.'),
  timeout_seconds: z.number().positive().max(86_400).default(60).describe('For the start, and for each call.'),
}).refine(({ command, url }) => !command !== !url, {
  error: () => t`needs either a command or a url. Give one of them.`,
});

const SEARCH_KEYS = { searxng: undefined, brave: 'BRAVE_API_KEY', tavily: 'TAVILY_API_KEY' };

const webSearch = optionalSection({
  provider: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['searxng', 'brave', 'tavily'])),
  base_url: httpUrl.optional(),
  api_key_env: variableName.optional(),
})
  .refine(({ provider, base_url }) => provider !== 'searxng' || base_url, {
    error: () => t`SearXNG needs a base_url. Add it.`,
  })
  .transform((search) => ({ ...search, api_key_env: search.api_key_env ?? SEARCH_KEYS[search.provider] }));

export const settingsSchema = section({
  model: modelSchema.describe('The model for all work that names no other.'),
  models: namedModelsSchema.describe(
    'More models by name, with those keys except `runtime`, `outage_minutes` and `parallel`.',
  ),
  roles: rolesSchema.describe('The models that `plan`, `review` criteria and `write` the answer.'),
  prices: pricesSchema.describe(
    'US dollars for a million tokens, by model name: `input` and `output`, and where they differ, `cached_input`, `cache_write` and `thinking`.',
  ),
  budget: section({ tokens: z.number().positive().default(5_000_000).describe('The cap for a plan that sets none.') }),
  concurrency: z.int().min(1).default(4).describe('The most subagents of a project at once.'),
  breaker: section({
    limit: z.int().min(1).default(5).describe('The failures in a row that block a subtask.'),
    network_wait_seconds: z.number().min(0).default(10).describe('The wait after a network fault.'),
  }),
  workers: section({
    lock_seconds: z
      .number()
      .min(0.1)
      .max(3600)
      .default(30)
      .describe('How long a worker and its board may be out of touch.'),
  }),
  skill_dirs: z.array(z.string()).default([]).describe('More folders of skills.'),
  skill_env: z
    .record(z.string(), z.array(variableName))
    .default({})
    .describe(
      "By skill, the keys that [its script](skills.md) may have although they are this program's, or in a sandbox.",
    ),
  meta_skills: section({ enabled: z.boolean().default(true).describe('`false` refuses every MetaSkill.') }),
  agents: z
    .record(z.string(), agentPresetSchema)
    .default({})
    .describe('Your own presets for agent programs, like those in templates/agents.yaml.'),
  mcp_servers: z
    .record(z.string(), mcpServer)
    .default({})
    .describe(
      'Servers of tools, by name. Each has a `command` with `args`, `env` and `pass_env` (variables to hand on), or a `url` with `api_key_env`.',
    ),
  web_search: webSearch
    .optional()
    .describe(
      'A `provider` (`searxng`, `brave` or `tavily`), with its `base_url` or `api_key_env`. Default keys: `BRAVE_API_KEY`, `TAVILY_API_KEY`.',
    ),
  notify: notifySchema.optional().describe('A `command` to run when you are needed or a project ends.'),
  session_cleanup: section({
    announce: z
      .array(word, { error: () => t`expected a list of words, such as [node, notify.js]` })
      .min(1)
      .optional()
      .describe("A command that gets each scheduled clean-up's report on stdin."),
  }),
});

export type Settings = z.infer<typeof settingsSchema>;

const variablesSchema = z.object({ OPENAI_BASE_URL: httpUrl.optional() });

export const MAX_SETTINGS_BYTES = 1024 * 1024;

export function parseSettings(written: unknown, label: string): Settings {
  return checkShape(settingsSchema, written ?? {}, label);
}

/** `orchestrator.yaml`, with the environment's model variables over it. */
export function loadSettings(workspace: Workspace, env: NodeJS.ProcessEnv = process.env): Settings {
  const file = workspace.settingsFile;
  const written = existsSync(file) ? parseYaml(readText(file, MAX_SETTINGS_BYTES), file) : undefined;
  const settings = parseSettings(written, file);
  const variables = checkShape(
    variablesSchema,
    { OPENAI_BASE_URL: env.OPENAI_BASE_URL || undefined },
    t`The environment`,
  );
  const loaded = {
    ...settings,
    model: {
      ...settings.model,
      name: env.OPENCLAW_MODEL || settings.model.name,
      base_url: variables.OPENAI_BASE_URL ?? settings.model.base_url,
    },
    skill_dirs: settings.skill_dirs.map((folder) => resolve(workspace.root, expandHome(folder))),
  };
  for (const name of keyVariables(loaded)) addSecret(env[name] ?? '');
  return loaded;
}

/** For stopping and watching, which must work even if the settings file is invalid. */
export function settingsOrDefaults(workspace: Workspace): Settings {
  try {
    return loadSettings(workspace);
  } catch {
    return parseSettings({}, workspace.settingsFile);
  }
}

/** The variables that the settings say hold keys. */
export function keyVariables(settings: Settings): string[] {
  const models = [undefined, ...Object.keys(settings.models)].map((name) => withModel(settings, name).model);
  const others = [settings.web_search, ...Object.values(settings.mcp_servers)];
  const names = [
    settings.model.api_key_env ?? 'OPENAI_API_KEY',
    ...models.map((model) => serverOf(model).keyVariable),
    ...others.map((user) => user?.api_key_env),
  ];
  return [...new Set(names.flatMap((name) => name || []))];
}

/** The value of a variable that the settings name. `user` says what needs it. */
export function requireVariable(name: string, user: string): string {
  const value = process.env[name]?.trim();
  if (!value) throw new Fault('permanent', t`${user}: needs the environment variable ${name}. Set it.`);
  return value;
}
