import { dirname } from 'node:path';
import { Fault } from '../system/errors.js';
import { type ProgramResult, runProgram } from '../system/programs.js';
import { redact } from '../system/secrets.js';
import { clip, oneLine } from '../system/text.js';
import { withoutGitRedirects } from './environment.js';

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

/** The git program, in the top folder of one checkout. */
export class Git {
  constructor(
    private readonly top: string,
    private readonly settings: string[] = [],
    private readonly env: NodeJS.ProcessEnv = {},
  ) {}

  /** For a repository that a subagent may have set up, whose filters are commands of its choosing. */
  async withoutOwnFilters(): Promise<Git> {
    const own = ['config', '-z', '--local', '--includes', '--name-only', '--get-regexp', '^filter\\.'];
    const keys = (await this.attempt(own)).stdout.split('\0').filter(Boolean);
    return new Git(
      this.top,
      keys.flatMap((key) => ['-c', `${key}=`]),
    );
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

  attempt(args: string[], stdin?: string): Promise<ProgramResult> {
    return runProgram({
      argv: [
        'git',
        '-C',
        this.top,
        '--no-optional-locks',
        '--literal-pathspecs',
        ...UNATTENDED,
        ...this.settings,
        ...args,
      ],
      cwd: '/',
      stdin,
      // Stops git from using an enclosing repository if the worktree has lost its `.git`.
      env: { ...withoutGitRedirects(process.env), GIT_CEILING_DIRECTORIES: dirname(this.top), ...this.env },
    });
  }

  faultOf({ problem, stdout, stderr }: ProgramResult): Fault {
    return new Fault('other', `In ${this.top}, git ${problem}: ${clip(oneLine(redact(stderr || stdout)), 600)}`);
  }
}
