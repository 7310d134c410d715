import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { confinementOf } from '../../board/confinement.js';
import { agentStateFolder, type Extras } from '../../sandbox/confinement.js';
import type { AgentPreset } from '../../workspace/agent-preset.js';
import { expandHome } from '../../workspace/paths.js';
import type { Assignment } from '../assignment.js';

const URL_SETTING = /^[^#\n]*?base_?url["']?\s*[=:]\s*["']([^"'\s]+)/gim;
const KEY_SETTING = /^\s*env_key\s*=\s*["'](\w+)/gm;

export interface AgentState {
  /** Where the program keeps its sessions. */
  folder?: string;
  env: Record<string, string>;
  extras?: Extras;
}

/**
 * In the sandbox a program gets a state folder that no unconfined program uses, so a hook that it plants there never
 * runs outside. The user's settings are linked into it and cannot be changed. The login can, since it gets renewed.
 */
export function openState({ subtask, task }: Assignment, preset: AgentPreset): AgentState {
  const { state, sandbox } = preset;
  const env = Object.fromEntries(Object.entries(preset.env).filter(([name]) => !(name in process.env)));
  const usual = state && resolve(expandHome(process.env[state.variable] || state.folder));
  const confinement = confinementOf(subtask, task);
  if (!confinement) return { folder: usual, env };
  const present = (names: string[] = []): string[] => names.map((name) => join(usual ?? '', name)).filter(existsSync);
  const [settings, login] = [present(state?.settings), present(state?.login)];
  const folder = state && agentStateFolder(confinement);
  if (folder) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const file of [...settings, ...login]) {
      const link = join(folder, basename(file));
      rmSync(link, { force: true, recursive: true });
      symlinkSync(file, link);
    }
  }
  const text = settings.map((file) => readFileSync(file, 'utf8')).join('\n');
  const named = (pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, value = '']) => value);
  const urls = [...sandbox.variables.map((name) => process.env[name] ?? ''), ...named(URL_SETTING)];
  return {
    folder,
    env: { ...env, ...(state && folder && { [state.variable]: folder }) },
    extras: {
      write: [...(folder ? [folder] : []), ...login],
      read: settings,
      // Its own sandbox is off, and would have refused that.
      isReadOnly: sandbox.args.length > 0 && !task.grants.includes('edit'),
      hosts: [...sandbox.hosts, ...urls.flatMap(hostOf)],
      keepEnv: [...sandbox.variables, ...named(KEY_SETTING)],
    },
  };
}

function hostOf(text: string): string[] {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text)) return [];
  const { hostname, port, protocol } = new URL(text);
  return [`${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
}
