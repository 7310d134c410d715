import { resolve } from 'node:path';
import * as z from 'zod';
import { withoutGitRedirects } from '../repo/environment.js';
import { runConfined } from '../sandbox/confine.js';
import { environmentWithoutKeys } from '../sandbox/keys.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { isFolder } from '../system/real-paths.js';
import { redact } from '../system/secrets.js';
import type { Settings } from '../workspace/settings.js';
import type { Access } from './grants.js';
import { defineTool, type Tool } from './tool.js';

const execCommandArguments = z.object({
  command: z.string().min(1),
  timeout: z.number().positive().max(86_400).default(60),
  stdin: z.string().optional(),
  workdir: z.string().optional(),
  env: z.record(z.string(), z.coerce.string()).optional(),
});

/** In a worktree, the usual command is a test suite. */
const inWorktreeArguments = execCommandArguments.extend({ timeout: z.number().positive().max(86_400).default(600) });

export function execCommand({ access, settings }: { access: Access; settings: Settings }): Tool {
  return defineTool({
    name: 'exec_command',
    description: 'Run a shell command. timeout is in seconds.',
    schema: access.worktree ? inWorktreeArguments : execCommandArguments,
    runsProgram: true,
    async run({ command, timeout, stdin, workdir = '', env }, signal) {
      const cwd = resolve(access.cwd, workdir);
      if (!isFolder(cwd)) throw new Fault('permanent', t`${cwd}: is not a folder, so no command can run in it.`);
      const inherited = environmentWithoutKeys(settings);
      const call = {
        argv: ['/bin/sh', '-c', command],
        cwd,
        env: { ...(access.worktree ? withoutGitRedirects(inherited) : inherited), ...env },
        stdin,
        timeoutMs: timeout * 1000,
        signal,
      };
      const { exitCode, stdout, stderr, problem } = await runConfined(call, access.confinement, { isUnapproved: true });
      const parts = [`exit_code=${exitCode ?? -1}`, stdout.trimEnd(), stderr.trim() && `[stderr]\n${stderr.trimEnd()}`];
      const report = redact(parts.filter(Boolean).join('\n'));
      // A failure is thrown, so that a step's `on_failure` and the breaker both see it.
      if (problem) throw new Fault('other', `${report}\n[The command ${problem}.]`);
      return report;
    },
  });
}
