import { Fault, InputError } from '../system/errors.js';
import { findProgram, runProgram } from '../system/programs.js';
import { oneLine } from '../system/text.js';

const TIMEOUT_MS = 30_000;
/** Vixie cron and cronie, then BusyBox. */
const HAS_NONE = /no crontab for|can't open .*No such file/i;

/** The user's crontab. Any doubt about it is an error, because writing it back would lose their entries. */
export async function readCrontab(): Promise<string[]> {
  const { stdout, stderr, problem } = await crontab('-l');
  if (problem && HAS_NONE.test(stderr)) return [];
  if (problem) throw new Fault('other', `\`crontab -l\` ${problem}, so nothing was changed: ${oneLine(stderr)}`);
  if (stdout.includes('\ufffd')) throw new InputError('The crontab is not UTF-8 text. Save it as UTF-8: crontab -e');
  return stdout === '' ? [] : stdout.replace(/\n$/, '').split('\n');
}

export async function writeCrontab(lines: string[]): Promise<void> {
  const { stderr, problem } = await crontab('-', lines.map((line) => `${line}\n`).join(''));
  if (problem) throw new Fault('other', `\`crontab\` ${problem}: ${oneLine(stderr)}`);
}

export function hasCrontab(): boolean {
  return findProgram('crontab', process.cwd()) !== undefined;
}

function crontab(argument: string, stdin?: string): ReturnType<typeof runProgram> {
  if (!hasCrontab()) {
    throw new InputError(
      'There is no `crontab` on the PATH. Install cron, or have another scheduler run `openclaw-tasks sessions cleanup --yes`.',
    );
  }
  const env = { ...process.env, LC_ALL: 'C' };
  return runProgram({ argv: ['crontab', argument], cwd: process.cwd(), env, stdin, timeoutMs: TIMEOUT_MS });
}
