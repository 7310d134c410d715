import { homedir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../system/errors.js';
import { CLI_FILE, openClawFolder, PROGRAM, shellWords, type Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import { editClaudeHooks, editClaudeServers } from './claude-settings.js';
import { editCodexServers } from './codex-config.js';

const HOST_NAMES = ['claude', 'codex', 'openclaw', 'pi'] as const;

/** A change to one of the host's files. */
export interface ConfigEdit {
  file: string;
  /** Describes the change, for approval. */
  summary: string;
  /** Gets the empty text for a missing file, and gives back the same text if there is nothing to change. */
  apply(text: string): string;
}

export interface HostSetup {
  edits: ConfigEdit[];
  /** What is left for the user to do. */
  advice: string[];
}

interface Installation {
  workspace: Workspace;
  /** The command that runs this program from the host's shell. */
  program: string[];
  /** The variables that our model and tools are set up with. */
  variables: string[];
}

export function hostSetup(name: string, installation: Installation): HostSetup {
  const host = HOST_NAMES.find((known) => known === name.toLowerCase().replace(/^claude[-_ ]?code$/, 'claude'));
  if (!host) throw new InputError(`"${name}" is not a host that can be set up. Name one of: ${HOST_NAMES.join(', ')}.`);
  return { claude, codex, openclaw, pi }[host](installation);
}

function claude(installation: Installation): HostSetup {
  const moved = process.env.CLAUDE_CONFIG_DIR;
  const folder = moved || join(homedir(), '.claude');
  const server = ourCommand(installation, 'mcp');
  const hook = shellWords(ourCommand(installation, 'claude-hook'));
  const [servers, settings] = [join(moved || homedir(), '.claude.json'), join(folder, 'settings.json')];
  return {
    edits: [
      skillIn(folder, installation),
      { file: servers, summary: serverSummary(server), apply: (text) => editClaudeServers(text, servers, server) },
      {
        file: settings,
        summary: `the hooks PreCompact and SessionStart (compact), which run ${hook}`,
        apply: (text) => editClaudeHooks(text, settings, hook),
      },
    ],
    advice: ['Start Claude Code again to load them.'],
  };
}

function codex(installation: Installation): HostSetup {
  const file = join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'config.toml');
  const server = ourCommand(installation, 'mcp');
  const { variables } = installation;
  return {
    edits: [
      skillIn(join(homedir(), '.agents'), installation),
      {
        file,
        summary: `${serverSummary(server)}, and is passed ${variables.join(', ')}`,
        apply: (text) => editCodexServers(text, file, { server, variables }),
      },
    ],
    advice: ['Start Codex again to load them.'],
  };
}

/** A key that OpenClaw does not know stops its Gateway, so only OpenClaw writes its config file. */
function openclaw(installation: Installation): HostSetup {
  const [command = '', ...args] = ourCommand(installation, 'mcp');
  const add = ['openclaw', 'mcp', 'add', PROGRAM, '--command', command, ...args.map((word) => `--arg=${word}`)];
  return {
    edits: [skillIn(openClawFolder(), installation)],
    advice: [`OpenClaw's config file is left alone. To give it the MCP tools too, run: ${shellWords(add)}`],
  };
}

function pi(installation: Installation): HostSetup {
  return {
    edits: [skillIn(process.env.PI_CODING_AGENT_DIR || join(homedir(), '.pi', 'agent'), installation)],
    advice: ['pi gets no MCP entry: the skill has it run the commands.'],
  };
}

function skillIn(folder: string, { workspace, program }: Installation): ConfigEdit {
  return {
    file: join(folder, 'skills', PROGRAM, 'SKILL.md'),
    summary: 'a skill that teaches the workflow',
    apply: () =>
      `${fillTemplate('hosts/skill.md', { run: shellWords([...program, '--workspace', workspace.root]) })}\n`,
  };
}

/** Uses absolute paths, because a host started from a desktop lacks the shell's PATH and variables. */
function ourCommand({ workspace }: Installation, command: string): string[] {
  return [process.execPath, CLI_FILE, '--workspace', workspace.root, command];
}

function serverSummary(server: string[]): string {
  return `the MCP server ${PROGRAM}, which runs ${shellWords(server)}`;
}
