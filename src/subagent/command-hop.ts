import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Failure, journalOf } from '../board/events.js';
import { handOverNotes } from '../board/notes.js';
import { outputFolder } from '../board/subtask.js';
import { TrackedSubtask } from '../board/tracked-subtask.js';
import { withoutGitRedirects } from '../repo/environment.js';
import { runConfined } from '../sandbox/confine.js';
import type { Extras } from '../sandbox/confinement.js';
import { removeLeftovers, replaceFile } from '../system/durable.js';
import { t } from '../system/language.js';
import { endingOf, type ProgramCall, type ProgramResult } from '../system/programs.js';
import { redact } from '../system/secrets.js';
import { oneLine } from '../system/text.js';
import { CLI_FILE, PROGRAM, shellWords, type Workspace } from '../workspace/paths.js';
import { briefForCommand } from './agents/briefing.js';
import type { Assignment, HopOutcome } from './assignment.js';
import { hopConfinement } from './hop-confinement.js';

const DEPENDENCY_TOKENS = 16_000;
const OUTPUT_KEPT = 4000;
/** Linux refuses to start a program with a variable of 128 KiB. */
const MAX_VARIABLE_BYTES = 100_000;

/** Any program as the subagent. It reports through our commands, or by writing the two files itself. */
export async function runCommandHop(assignment: Assignment, argv: string[]): Promise<HopOutcome> {
  const result = await runAsSubagent(assignment, { argv, stdin: briefOnStdin(assignment) });
  // A tag counts even if the program then fails.
  if (!result.problem && new TrackedSubtask(assignment.subtask).claim) return {};
  const said = gistOf(result.stderr, result.problem && redact(result.stdout).slice(-OUTPUT_KEPT));
  return { failure: failureOf(argv[0] ?? '', result, said) };
}

/** The brief, with the notes in it counted as read. */
export function briefOnStdin(assignment: Assignment, { isResumed = false } = {}): string {
  handOverNotes(assignment.subtask, assignment.brief.progress);
  return `${briefForCommand(assignment, DEPENDENCY_TOKENS, isResumed)}\n`;
}

/** `env` is added to the environment. */
export type SubagentCall = Pick<ProgramCall, 'argv' | 'stdin' | 'onLine' | 'env' | 'signal'>;

/**
 * Runs a program with the board in its environment, and journals the end of what it prints.
 * `extras` is what it needs if its subtask has a sandbox.
 */
export async function runAsSubagent(
  assignment: Assignment,
  call: SubagentCall,
  extras?: Extras,
): Promise<ProgramResult> {
  const { brief, subtask, task, dependencies } = assignment;
  const dependencyFiles = dependencies.map(({ dataFile }) => dataFile).join(delimiter);
  const whole: ProgramCall = {
    ...call,
    cwd: task.cwd,
    env: {
      ...(task.repo ? withoutGitRedirects(process.env) : process.env),
      ...call.env,
      PATH: [process.env.PATH, folderOfOurCommands(subtask.workspace)].filter(Boolean).join(delimiter),
      OPENCLAW_WORKSPACE_DIR: subtask.workspace.root,
      OPENCLAW_TASK_ID: subtask.id,
      OPENCLAW_TASK_FILE: subtask.files.task,
      OPENCLAW_STATUS_FILE: subtask.files.status,
      OPENCLAW_DATA_FILE: subtask.files.data,
      OPENCLAW_OUTPUT_DIR: task.sandbox && !task.repo ? outputFolder(subtask) : undefined,
      OPENCLAW_DEPENDENCY_FILES: Buffer.byteLength(dependencyFiles) < MAX_VARIABLE_BYTES ? dependencyFiles : undefined,
      OPENCLAW_HOP: String(brief.progress.hop),
    },
  };
  const result = await runConfined(whole, hopConfinement(assignment), extras);
  // Before the cut, which could leave half a key.
  const [stdout = '', stderr = ''] = [result.stdout, result.stderr].map((text) => redact(text).slice(-OUTPUT_KEPT));
  if (stdout || stderr) journalOf(subtask).append({ type: 'command_output', stdout, stderr });
  return { ...result, stderr };
}

/** `said` is the program's own account of what went wrong. */
export function failureOf(program: string, { problem, stderr }: ProgramResult, said = gistOf(stderr)): Failure {
  const complaint = oneLine(redact(said)).slice(0, 300);
  const ended = `${program} ${problem ?? t`ended without a return tag`}`;
  const message = complaint ? t`${ended}: ${complaint}` : t`${ended}.`;
  return { kind: endingOf(problem).neverStarted ? 'permanent' : 'other', message };
}

/** The last line that speaks of an error, since a stack trace or a version may follow it. Stderr's goes before stdout's. */
function gistOf(stderr: string, stdout = ''): string {
  const lines = `${stdout}\n${stderr}`.split('\n').filter((line) => line.trim() && !/^\s+at /.test(line));
  // On stdout the word may be only in passing, as in "0 errors".
  const isError = (line: string): boolean => /error|fatal|错误/i.test(line) && !/\b(0|no) errors/i.test(line);
  return lines.findLast(isError) ?? lines.at(-1) ?? '';
}

/** So that the program finds our two names even if we were never put on the PATH. It goes last, and hides nothing. */
function folderOfOurCommands(workspace: Workspace): string {
  const folder = join(workspace.run, 'bin');
  removeLeftovers(folder);
  const script = `#!/bin/sh\nexec ${shellWords([process.execPath, CLI_FILE])} "$@"\n`;
  for (const file of [PROGRAM, 'openclaw'].map((name) => join(folder, name))) {
    if (!existsSync(file) || readFileSync(file, 'utf8') !== script) replaceFile(file, script, 0o777);
  }
  return folder;
}
