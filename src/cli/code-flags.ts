import type { Command } from 'commander';
import type { CodeRequest } from '../planner/code/code-job.js';
import { collect } from './action.js';

export type CodeFlags = Omit<CodeRequest, 'hosts'> & { allowHost?: string[] };

export function codeFlags(command: Command): Command {
  return command
    .option('--repo <folder>', 'change this git repository, on new branches that end as one')
    .option('--check <command>', "must pass after the change, but for old failures; default: the manifest's tests")
    .option('--setup <command>', "makes a new worktree usable; default: installs the manifest's packages")
    .option('--allow-host <host>', 'the sandbox may reach it, besides the package registry; may be repeated', collect)
    .option('--no-sandbox', "run a coding job's commands with all your rights");
}

export function codeRequestFrom({ repo, check, setup, sandbox, allowHost }: CodeFlags): CodeRequest {
  return { repo, check, setup, sandbox, hosts: allowHost };
}
