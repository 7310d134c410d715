import { join } from 'node:path';
import * as z from 'zod';
import { checkShape } from '../../system/documents.js';
import { InputError } from '../../system/errors.js';
import { joinNames } from '../../system/joining.js';
import { t } from '../../system/language.js';
import { PACKAGE_ROOT } from '../../system/package-root.js';
import { readText } from '../../system/read.js';
import { parseYaml } from '../../system/yaml.js';
import { type AgentPreset, agentPresetSchema } from '../../workspace/agent-preset.js';
import { MAX_SETTINGS_BYTES, type Settings } from '../../workspace/settings.js';

let bundled: Record<string, AgentPreset> | undefined;

/** The user's own, or else one of ours. */
export function findPreset(name: string, settings: Settings): AgentPreset {
  const file = join(PACKAGE_ROOT, 'templates/agents.yaml');
  bundled ??= checkShape(
    z.record(z.string(), agentPresetSchema),
    parseYaml(readText(file, MAX_SETTINGS_BYTES), file),
    file,
  );
  const presets = Object.entries({ ...bundled, ...settings.agents });
  const found = presets.findLast(([known]) => known.toLowerCase() === name.toLowerCase());
  if (found) return found[1];
  const names = joinNames(presets.map(([known]) => known));
  throw new InputError(
    t`there is no agent "${name}". Use one of ${names}, or add it under agents in orchestrator.yaml.`,
  );
}

/** `args` with the value in place of `{name}`, or none of them if there is no value. */
export function argsWith(args: string[], name: string, value: string | undefined): string[] {
  return value === undefined ? [] : args.map((arg) => arg.replaceAll(`{${name}}`, () => value));
}
