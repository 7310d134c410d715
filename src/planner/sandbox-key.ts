import { resolve } from 'node:path';
import type { Sandbox } from '../sandbox/sandbox.js';
import { expandHome } from '../workspace/paths.js';

/** A `sandbox` key as it is written. */
export type SandboxKey = boolean | Partial<Sandbox> | undefined;

/** A subtask's own key over the plan's, list by list. Relative paths start from `folder`. */
export function sandboxOf(own: SandboxKey, usual: SandboxKey, folder: string): Sandbox | undefined {
  if (!(own ?? usual)) return undefined;
  const listsOf = (key: SandboxKey): Partial<Sandbox> => (typeof key === 'object' ? key : {});
  const { hosts = [], read = [], write = [] } = { ...listsOf(usual), ...listsOf(own) };
  const full = (paths: string[]): string[] => paths.map((path) => resolve(folder, expandHome(path)));
  return { hosts, read: full(read), write: full(write) };
}
