import { dirname } from 'node:path';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { type ProgramResult, runProgram } from '../system/programs.js';
import { redact } from '../system/secrets.js';
import { clip, oneLine } from '../system/text.js';
import { withoutGitRedirects } from './environment.js';
import type { Placement } from './placement.js';

/** Turns off signing (it may prompt), hooks (they may push) and maintenance of the user's repository. */
const UNATTENDED = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=',
  'core.fsync=added,reference',
  'core.quotePath=false',
  'commit.gpgSign=false',
  'log.showSignature=false',
  'merge.verifySignatures=false',
  'rerere.enabled=false',
  'submodule.recurse=false',
  'gc.auto=0',
  'maintenance.auto=false',
].flatMap((setting) => ['-c', setting]);

const DEFAULT_IDENTITY = { 'user.name': 'openclaw-tasks', 'user.email': 'openclaw-tasks@localhost' };

/** Its filter reads the worktree's files by name, and runs nothing that lies there. */
const LFS = /^git[- ]lfs /;

/** The git program, in the top folder of one checkout. */
export class Git {
  constructor(
    private readonly top: string,
    private settings: string[] | (() => Promise<string[]>) = [],
    private readonly env: NodeJS.ProcessEnv = {},
  ) {}

  /**
   * A filter or a merge driver may run a script of the repository's. Where a confined program could have changed that,
   * it runs in the user's checkout, since git is outside the sandbox.
   */
  static inWorktree({ root, worktree, sandbox }: Placement, env: NodeJS.ProcessEnv = {}): Git {
    if (!sandbox) return new Git(worktree, [], env);
    const moved = async (): Promise<string[]> =>
      (await new Git(worktree).config('^(filter\\..*\\.(clean|smudge|process)|merge\\..*\\.driver)$')).flatMap(
        ([key, command]) => {
          const fromCheckout = `cd "$OPENCLAW_CHECKOUT" || exit; ${command.replace(/%[fOAB]/g, '"$OPENCLAW_WORKTREE"/$&')}`;
          return ['-c', `${key}=${command && !LFS.test(command) ? fromCheckout : command}`];
        },
      );
    return new Git(worktree, moved, { ...env, OPENCLAW_CHECKOUT: root, OPENCLAW_WORKTREE: worktree });
  }

  /** For a repository that a subagent may have set up, whose filters and remotes are commands of its choosing. */
  static async inNested(top: string): Promise<Git> {
    const keys = (await new Git(top).config('^filter\\.')).map(([key]) => key);
    if (!keys.every((key) => /^[\w.-]+$/.test(key)))
      throw new Fault('other', t`${top} has a filter that cannot be turned off.`);
    const settings = keys.flatMap((key) => ['-c', `${key}=`]);
    return new Git(top, settings, { GIT_ALLOW_PROTOCOL: '' });
  }

  /** Gives stdout. Throws if git fails. */
  async run(args: string[], stdin?: string): Promise<string> {
    const result = await this.attempt(args, stdin);
    if (result.problem) throw this.faultOf(result);
    return result.stdout.replace(/\n$/, '');
  }

  /** For a command with `-z`. */
  async list(args: string[]): Promise<string[]> {
    return (await this.run(args)).split('\0').filter(Boolean);
  }

  /** The object that each file would be stored as. */
  async hashes(files: string[], flags: string[] = []): Promise<string[]> {
    const quoted = files.map((file) => `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`);
    return (await this.run(['hash-object', ...flags, '--stdin-paths'], quoted.join(''))).split('\n');
  }

  /** For the commands that answer with their exit status. */
  async succeeds(args: string[]): Promise<boolean> {
    const result = await this.attempt(args);
    if (result.problem && result.exitCode !== 1) throw this.faultOf(result);
    return !result.problem;
  }

  /** Undefined if there is no such branch or commit. */
  async commitOf(name: string): Promise<string | undefined> {
    const result = await this.attempt(['rev-parse', '--quiet', '--verify', `${name}^{commit}`]);
    if (result.problem && result.exitCode !== 1) throw this.faultOf(result);
    return result.stdout.trim() || undefined;
  }

  contains(whole: string, part: string): Promise<boolean> {
    return this.succeeds(['merge-base', '--is-ancestor', part, whole]);
  }

  /** The `-c` arguments that set our name and email, for whichever the user has not set. */
  async identity(): Promise<string[]> {
    const { stdout } = await this.attempt(['config', '--get-regexp', '^user\\.(name|email)$', '.']);
    const given = stdout.split('\n').map((line) => line.split(' ')[0]);
    return Object.entries(DEFAULT_IDENTITY).flatMap(([key, value]) =>
      given.includes(key) ? [] : ['-c', `${key}=${value}`],
    );
  }

  async attempt(args: string[], stdin?: string): Promise<ProgramResult> {
    const settings = Array.isArray(this.settings) ? this.settings : await this.settings();
    this.settings = settings;
    return runProgram({
      argv: ['git', '-C', this.top, '--no-optional-locks', '--literal-pathspecs', ...UNATTENDED, ...settings, ...args],
      cwd: '/',
      stdin,
      // Stops git from using an enclosing repository if the worktree has lost its `.git`.
      env: { ...withoutGitRedirects(process.env), GIT_CEILING_DIRECTORIES: dirname(this.top), ...this.env },
    });
  }

  faultOf({ problem, stdout, stderr }: ProgramResult): Fault {
    return new Fault('other', t`In ${this.top}, git ${problem}: ${clip(oneLine(redact(stderr || stdout)), 600)}`);
  }

  /** The settings whose keys match, with their values. */
  private async config(keys: string): Promise<[string, string][]> {
    const result = await this.attempt(['config', '-z', '--get-regexp', keys]);
    if (result.problem && result.exitCode !== 1) throw this.faultOf(result);
    return result.stdout
      .split('\0')
      .filter(Boolean)
      .map((entry) => {
        const [key = '', ...lines] = entry.split('\n');
        return [key, lines.join('\n')];
      });
  }
}
