import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { checkShape, parseYaml, tidyKeys } from './documents.js';
import { expandHome, type Workspace } from './paths.js';
import { readText } from './read.js';
import { addSecret } from './secrets.js';

const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess(tidyKeys, z.strictObject(shape)).prefault({});
const httpUrl = z.url({ protocol: /^https?$/, error: 'expected a URL that starts with http:// or https://' });
const variableName = z.string().regex(/^[A-Za-z_]\w*$/, 'expected the name of an environment variable, not a key');

const settingsSchema = section({
  model: section({
    name: z.string().min(1).optional(),
    base_url: httpUrl.optional(),
    api_key_env: variableName.default('OPENAI_API_KEY'),
    runtime: z.enum(['native', 'agents-sdk']).default('native'),
    context_tokens: z.int().min(1000).default(128_000),
  }),
  /** US dollars for a million tokens, by model name. */
  prices: z.record(z.string(), section({ input: z.number().min(0), output: z.number().min(0) })).default({}),
  concurrency: z.int().min(1).default(4),
  breaker: section({
    limit: z.int().min(1).default(5),
    network_wait_seconds: z.number().min(0).default(10),
  }),
  skill_dirs: z.array(z.string()).default([]),
  meta_skills: section({ enabled: z.boolean().default(true) }),
});

export type Settings = z.infer<typeof settingsSchema>;

/** `orchestrator.yaml`, with the environment's model variables over it. */
export function loadSettings(workspace: Workspace, env: NodeJS.ProcessEnv = process.env): Settings {
  const file = workspace.settingsFile;
  const written = existsSync(file) ? parseYaml(readText(file, 1024 * 1024), file) : undefined;
  const settings = checkShape(settingsSchema, written ?? {}, file);
  const variables = checkShape(
    z.object({ OPENAI_BASE_URL: httpUrl.optional() }),
    { OPENAI_BASE_URL: env.OPENAI_BASE_URL || undefined },
    'The environment',
  );
  addSecret(env[settings.model.api_key_env] ?? '');
  return {
    ...settings,
    model: {
      ...settings.model,
      name: env.OPENCLAW_MODEL || settings.model.name,
      base_url: variables.OPENAI_BASE_URL ?? settings.model.base_url,
    },
    skill_dirs: settings.skill_dirs.map((folder) => resolve(workspace.root, expandHome(folder))),
  };
}
