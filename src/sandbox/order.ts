import type { Language } from '../system/text.js';
import type { FileRules } from './file-rules.js';

// What passes between a caller and the warden, the process that sets up one sandbox and outlives what runs in it.

export interface Order {
  cwd: string;
  rules: FileRules;
  /** Settings that a program must read, and that may hold a login. */
  masked: string[];
  hosts: string[];
  proxy?: string;
  /** What `openclaw-tasks` acts on when it is called from inside. */
  board?: Board;
  language?: Language;
}

export interface Board {
  workspace: string;
  cwd: string;
  subagent?: { id: string; name: string; hop: number };
}

export interface Account {
  /** If not, the sandbox failed, and stderr says why. */
  hasStarted: boolean;
  /** As `host:port`. */
  refusedHosts: string[];
  wasEndedForAsking?: boolean;
}

export const ORDER_VARIABLE = 'OPENCLAW_SANDBOX_ORDER';
/** In the warden's working folder. */
export const ACCOUNT_FILE = 'account.json';

/**
 * The program's words and variables travel in numbered variables, and take effect only inside. So no key is in a file or
 * on a command line, and no `NODE_OPTIONS` or `LD_PRELOAD` of a model's reaches a process outside.
 */
export const CARRIER = 'OPENCLAW_SANDBOX_';
export const WORD = `${CARRIER}WORD_`;
export const VARIABLE = `${CARRIER}VARIABLE_`;

export function carried(argv: string[], env: Record<string, string>): Record<string, string> {
  return Object.fromEntries([
    ...argv.map((word, index) => [WORD + index, word]),
    ...Object.entries(env).map(([name, value], index) => [VARIABLE + index, `${name}=${value}`]),
  ]);
}
