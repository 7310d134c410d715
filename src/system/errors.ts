import { t } from './language.js';

/** The user's input or set-up is wrong. The message names the file, the field and the cure. Exit status 2. */
export class InputError extends Error {
  override name = 'InputError';

  /** One error for everything that a check found, so that it can all be mended in one go. */
  static listing(heading: string, problems: string[]): InputError {
    return new InputError([t`${heading}:`, ...problems.map((problem) => `  - ${problem}`)].join('\n'));
  }
}

/**
 * Whether a retry can succeed, which decides what the breaker does.
 * - `network`: may pass after a wait.
 * - `permanent`: fails until a person acts (a key, a permission, a quota, a captcha, no model set).
 * - `too_long`: the request did not fit the model's window, and a shorter one may.
 * - `other`: may pass at once.
 */
export const FAULT_KINDS = ['network', 'permanent', 'too_long', 'other'] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

/**
 * Whose fault it is, where the kind does not say.
 * - `input`: this input causes it every time (a refusal, a filter, a reply that is cut off), and other inputs may pass.
 * - `server`: the server is busy or down, whatever it is sent.
 */
export const BLAMES = ['input', 'server'] as const;
export type Blame = (typeof BLAMES)[number];

/** Work failed while it ran. */
export class Fault extends Error {
  override name = 'Fault';
  readonly kind: FaultKind;
  readonly retryAfterMs: number | undefined;
  readonly blame: Blame | undefined;

  constructor(
    kind: FaultKind,
    message: string,
    options: { retryAfterMs?: number; blame?: Blame; cause?: unknown } = {},
  ) {
    super(message, { cause: options.cause });
    this.kind = kind;
    this.retryAfterMs = options.retryAfterMs;
    this.blame = options.blame;
  }
}

/** A site demands a captcha, a login or a permission. */
export class AccessDenied extends Fault {
  constructor(message: string) {
    super('permanent', message);
  }
}

/**
 * Not a failure: the work stops here on purpose, and goes on later from its journal. Whoever catches errors to retry,
 * substitute or tell a model about them lets this one through.
 * - `context`: the window is nearly full, and the next hop starts with an empty one.
 * - `budget`: a cap was reached.
 * - `outage`: the model's server has stayed away.
 * - `returned`: the subagent wrote a return tag.
 */
export class Suspension extends Error {
  override name = 'Suspension';
  readonly reason: 'context' | 'budget' | 'outage' | 'returned';

  constructor(reason: Suspension['reason'], message: string) {
    super(message);
    this.reason = reason;
  }
}

const DISK_PROBLEMS: Record<string, () => string> = {
  ENOSPC: () => t`the disk is full. Free some space`,
  EDQUOT: () => t`the disk quota is used up. Free some space`,
  EFBIG: () => t`has reached the limit on the size of a file. Raise it (ulimit -f)`,
  EROFS: () => t`is on a read-only disk. Make the disk writable`,
  EACCES: () => t`permission denied. Change its permissions or its folder's`,
  EPERM: () => t`permission denied. Change its permissions or its folder's`,
  EISDIR: () => t`is a folder, where a file is needed. Move it away`,
  ENOTDIR: () => t`has a file in its path, where a folder is needed. Move that away`,
  EEXIST: () => t`is in the way. Move it away`,
  EMFILE: () => t`too many files are open. Raise the limit (ulimit -n)`,
  EIO: () => t`the disk reported an error. Check the disk`,
};

/** A system error about a file is given with the file and the cure. */
export function messageOf(error: unknown): string {
  return diskProblemOf(error) ?? (error instanceof Error ? error.message : String(error));
}

/** Undefined unless a file operation failed for a reason that a person can mend. */
export function diskProblemOf(error: unknown): string | undefined {
  const { code = '', path, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  const problem = path && syscall && !syscall.startsWith('spawn') && DISK_PROBLEMS[code]?.();
  return problem ? t`${path}: ${problem}, then run the same command again.` : undefined;
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function fromNewerRelease(file: string): InputError {
  return new InputError(t`${file}: was written by a newer release. Upgrade openclaw-tasks to open it.`);
}
