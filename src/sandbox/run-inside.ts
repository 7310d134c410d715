import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { parseJson } from '../system/documents.js';
import { currentLanguage, t } from '../system/language.js';
import { PACKAGE_ROOT } from '../system/package-root.js';
import { findProgram, type ProgramCall, type ProgramResult, runProgram } from '../system/programs.js';
import { isFolder } from '../system/real-paths.js';
import { loadSettings } from '../workspace/settings.js';
import { type Confinement, type Extras, isLinkOut, tempFolder } from './confinement.js';
import { innerEnvironment } from './environment.js';
import { fileRules, gitFolderOf, placesOfProgram } from './file-rules.js';
import { NoSandbox } from './no-sandbox.js';
import { ACCOUNT_FILE, type Account, carried, ORDER_VARIABLE, type Order } from './order.js';
import { withRefusals } from './refusals.js';
import { whyNotStarted } from './start-problems.js';
import { inWardenFolder } from './warden-folder.js';
import { writeProblem } from './writable.js';

const WARDEN_FILE = join(PACKAGE_ROOT, 'dist/sandbox/warden.js');
const SYSTEM_SETTINGS = ['/etc/pip.conf', '/etc/npmrc', '/usr/etc/npmrc', '/usr/local/etc/npmrc', '/etc/gitconfig'];

export async function runInside(call: ProgramCall, confinement: Confinement, extras: Extras): Promise<ProgramResult> {
  const { workspace, sandbox, folder, origin, subagent } = confinement;
  const [name = '', ...args] = call.argv;
  const program = findProgram(name, call.cwd, (call.env ?? process.env).PATH);
  if (!program || !isFolder(call.cwd))
    return {
      exitCode: undefined,
      stdout: '',
      stderr: '',
      timedOut: false,
      problem: t`could not be started (${'ENOENT'})`,
    };
  const temp = tempFolder(confinement);
  const tooWide = writeProblem(workspace, sandbox, origin);
  if (tooWide) throw new NoSandbox(tooWide);
  for (const one of [folder, temp, ...sandbox.write]) if (!existsSync(one)) mkdirSync(one, { recursive: true });

  return inWardenFolder(async (home) => {
    const settings = loadSettings(workspace);
    const keep = extras.keepEnv ?? [];
    const { env, files, proxy } = innerEnvironment(call.env ?? process.env, { settings, keep, temp, copies: home });
    const scripts = args.filter((word) => isAbsolute(word) && existsSync(word) && !isFolder(word));
    const own = (extras.isUnapproved ? [] : [program, ...scripts]).filter((file) => !isLinkOut(workspace, file));
    const rules = fileRules(confinement, extras, [home, ...files, ...own.flatMap(placesOfProgram)]);
    const order: Order = {
      cwd: call.cwd,
      rules: { ...rules, readOnly: [...rules.readOnly, dirname(home)] },
      masked: [
        ...SYSTEM_SETTINGS,
        ...[join(origin, '.git'), ...gitFolderOf(confinement)].map((git) => join(git, 'config')),
      ],
      hosts: [...sandbox.hosts, ...(extras.hosts ?? [])],
      proxy,
      language: currentLanguage(),
      board: { workspace: workspace.root, cwd: subagent?.cwd ?? folder, subagent },
    };
    const { result, account } = await runWarden({ ...call, env }, order, home);
    const problem = account.wasEndedForAsking ? t`was ended, because it kept trying to connect` : result.problem;
    return withRefusals({ ...result, problem }, { rules, hosts: account.refusedHosts, folder });
  });
}

export async function runWarden(
  call: ProgramCall & { env: Record<string, string> },
  order: Order,
  folder: string,
): Promise<{ result: ProgramResult; account: Account }> {
  const result = await runProgram({
    ...call,
    argv: [process.execPath, WARDEN_FILE],
    cwd: folder,
    env: { ...process.env, ...carried(call.argv, call.env), [ORDER_VARIABLE]: JSON.stringify(order) },
  });
  const file = join(folder, ACCOUNT_FILE);
  const account = existsSync(file) ? (parseJson(readFileSync(file, 'utf8')) as Account | undefined) : undefined;
  const wasEnded = result.timedOut || result.exitCode === undefined;
  if (!account?.hasStarted && !wasEnded) throw new NoSandbox(whyNotStarted(result.stderr));
  return { result, account: account ?? { hasStarted: true, refusedHosts: [] } };
}
