import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Checkout, readCheckout } from '../../repo/checkout.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { expandHome } from '../../workspace/paths.js';
import type { Plan } from '../plan-file.js';
import { hostsOf, toolchainOf } from './toolchain.js';

const CHANGES_CODE =
  /\b(refactor|debug|implement)\b|\b(fix|add|rename|remove|replace|migrate|upgrade)\b.*\b(bugs?|tests?|functions?|modules?|class(es)?|code|flags?|options?|src)\b|重构|(修复|添加|删除|修改|实现).*(代码|函数|模块|测试|bug)/i;

/** What makes a goal in words a coding job. The commands are shell lines, and an empty one means none. */
export interface CodeRequest {
  /** A git repository, or a folder in one. */
  repo?: string;
  /** Default: the manifest's tests. */
  check?: string;
  /** Default: what installs the manifest's packages. */
  setup?: string;
  /** Default: true. */
  sandbox?: boolean;
  /** What the sandbox may reach, besides the manifest's package registry. */
  hosts?: string[];
}

/** The repository of a coding job, and the plan's keys for it. */
export interface CodeJob {
  checkout: Checkout;
  manifest?: string;
  keys: Pick<Plan, 'sandbox'> & { repo: NonNullable<Plan['repo']> };
}

/** The request's part of a job's identity. Undefined if it is no coding job. */
export function codeRequestOf(request: CodeRequest, folder: string): (CodeRequest & { repo: string }) | undefined {
  const { repo, check, setup, hosts } = request;
  const sandbox = request.sandbox === false ? false : undefined;
  if (repo === '') throw new InputError(t`--repo is empty. Name a git repository, as in --repo .`);
  if (hosts?.length && sandbox === false)
    throw new InputError(t`--allow-host has no effect with --no-sandbox. Leave out one of them.`);
  if (repo) return { repo: resolve(folder, expandHome(repo)), check, setup, sandbox, hosts };
  const flags = { '--check': check, '--setup': setup, '--no-sandbox': sandbox, '--allow-host': hosts?.[0] };
  const [stray] = Object.entries(flags).find(([, value]) => value !== undefined) ?? [];
  if (stray) throw new InputError(t`${stray} is for a coding job. Name its repository too, as in --repo .`);
  return undefined;
}

/** Whether a goal with no `repo` speaks of changing code, in a folder that is a repository. */
export function seemsToMeanRepo(goal: string, folder: string): boolean {
  return CHANGES_CODE.test(goal) && existsSync(join(folder, '.git'));
}

/** It runs nothing of the repository's, since nothing has been approved yet. */
export async function codeJobOf(request: CodeRequest & { repo: string }, base?: string): Promise<CodeJob> {
  const checkout = readCheckout(request.repo, base);
  const toolchain = toolchainOf(checkout, request.check);
  if (toolchain?.isUnreadable && request.check === undefined) {
    const file = join(request.repo, toolchain.manifest);
    throw new InputError(
      t`${file} is not valid JSON in ${checkout.base}, so its tests cannot be found. Mend and commit it, or give --check.`,
    );
  }
  const { setup = toolchain?.setup, check = toolchain?.test } = request;
  const activate = request.setup === undefined && check?.trim() && toolchain?.activate;
  const hosts = async (): Promise<string[]> => [
    ...new Set([...(toolchain ? await hostsOf(toolchain) : []), ...(request.hosts ?? [])]),
  ];
  return {
    checkout,
    manifest: toolchain?.manifest,
    keys: {
      repo: {
        path: request.repo,
        base,
        setup: argvOf(setup),
        check: argvOf(activate ? `${activate} && ${check}` : check),
        merge: true,
      },
      sandbox: request.sandbox !== false && { hosts: await hosts() },
    },
  };
}

/** A line of plain words needs no shell, and so a missing program is found when it is planned. */
function argvOf(line = ''): string[] | undefined {
  const command = line.trim();
  if (!command) return undefined;
  return /^[\w@+./-]+( +[\w@%+=:,./-]+)*$/.test(command) && !/^(\.|source|cd|export|exit) /.test(command)
    ? command.split(/ +/)
    : ['sh', '-c', command];
}
