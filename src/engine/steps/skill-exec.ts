import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { split } from 'shlex';
import { runConfined } from '../../sandbox/confine.js';
import { tempFolder } from '../../sandbox/confinement.js';
import { type Entrypoint, fillBaseDir } from '../../skills/entrypoint.js';
import type { Skill } from '../../skills/skill.js';
import { mapStrings, type StepOf } from '../../skills/step.js';
import { parseJson } from '../../system/documents.js';
import { replaceFile } from '../../system/durable.js';
import { t } from '../../system/language.js';
import { findProgram } from '../../system/programs.js';
import { isWithin, realPath } from '../../system/real-paths.js';
import { oneLine } from '../../system/text.js';
import { quote } from '../output-contract.js';
import { render, type StepCall, type StepOutput } from '../run.js';
import { hideSecrets } from '../script-secrets.js';
import { scriptVariables } from '../script-variables.js';
import { StepError } from '../step-error.js';
import { delegateOf, runAgent } from './agent.js';

const DEFAULT_TIMEOUT_SECONDS = 60;
const INHERITED =
  /^(PATH|HOME|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|TEMP|TMP|SYSTEMROOT|SSL_CERT_\w+|\w+_CA_(BUNDLE|CERTS))$/i;
/** A placeholder for the skill's folder until the command is split, since the path may have spaces or braces. */
const BASE_DIR = '\uE000baseDir\uE000';

export async function execSkill(step: StepOf<'skill_exec'>, call: StepCall): Promise<string | StepOutput> {
  const { run, scope, signal } = call;
  const skill = delegateOf(step, call);
  const manifest = entrypointOf(step, skill);
  // Published MetaSkills use `skill_exec` for skills that have only instructions, so an agent runs those.
  if (!manifest) return runAgent(step, call);

  const templates = mapStrings(manifest, (source) => fillBaseDir(source, BASE_DIR)) as Entrypoint;
  const rendered = render(templates, { ...scope, with: render(step.with, scope), baseDir: BASE_DIR });
  const withArgv = { ...rendered, argv: [...split(rendered.command), ...rendered.args] };
  const entry = mapStrings(withArgv, (text) => text.replaceAll(BASE_DIR, () => skill.dir)) as typeof withArgv;

  const { workspace, confinement } = run.options;
  // In a sandbox the workspace is out of reach, and what a script leaves in a worktree would be committed.
  const isInWorktree = confinement && isWithin(workspace.worktrees, confinement.folder);
  const home = isInWorktree ? tempFolder(confinement) : (confinement?.folder ?? workspace.root);
  const readable = {
    roots: [home, skill.dir],
    name: t`${confinement ? home : t`the workspace`} and the skill's folder`,
  };
  const writable = confinement ? { roots: [home], name: t`${home}, where its sandbox lets it write` } : readable;
  const cwd = within(resolve(home, entry.cwd ?? ''), readable);
  mkdirSync(cwd, { recursive: true });
  const [name = '', ...args] = entry.argv;
  const program = locateProgram(name, cwd);
  if (!program) throw programNotFound(name);
  for (const file of entry.assemble) replaceFile(within(resolve(cwd, file.into), writable), file.from_template);

  const inherited = Object.entries(process.env).filter(([variable]) => INHERITED.test(variable));
  const given = Object.fromEntries(Object.entries(entry.env).filter(([, value]) => value !== ''));
  const { passed, withheld } = scriptVariables(step, skill, run.options);
  const hide = hideSecrets(given, passed);
  const script = {
    argv: [program, ...args],
    cwd,
    env: { ...Object.fromEntries(inherited), ...passed, ...given },
    stdin: entry.stdin,
    timeoutMs: 1000 * (entry.timeout ?? step.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS),
    signal,
  };
  const extras = { read: [skill.dir], isUnapproved: true, keepEnv: Object.keys(passed) };
  const result = await runConfined(script, confinement, extras);
  // Before it is cut, which could leave half a key, and again after parsing, which undoes JSON's escapes.
  if (!result.problem) return hide(parseOutput(hide(result.stdout), entry.parse));
  const printed = oneLine(hide(result.stderr.trim() || result.stdout).slice(-600));
  const code = result.timedOut ? 'step_timeout' : 'skill_exec_failed';
  throw new StepError(
    code,
    [`${skill.name} ${hide(result.problem)}${printed && t`: ${printed}`}`, ...withheld].join('\n'),
  );
}

/** The step's own entrypoint, else the skill's with the step's settings over it. */
export function entrypointOf(step: StepOf<'skill_exec'>, skill: Skill): Entrypoint | undefined {
  if (step.entrypoint.command) return step.entrypoint as Entrypoint;
  return skill.entrypoint && { ...skill.entrypoint, ...step.entrypoint };
}

export function locateProgram(name: string, cwd: string): string | undefined {
  if (name === 'node') return process.execPath;
  return findProgram(name, cwd) ?? (name === 'python' ? findProgram('python3', cwd) : undefined);
}

export function programNotFound(name: string): StepError {
  const message = name.includes('/')
    ? t`${name} is missing or cannot be run.`
    : t`${name} is not on the PATH. Install it.`;
  return StepError.permanent('program_not_found', message);
}

function within(path: string, { roots, name }: { roots: string[]; name: string }): string {
  if (roots.some((root) => isWithin(realPath(root), realPath(path)))) return path;
  throw StepError.permanent('skill_exec_failed', t`${path} is outside ${name}.`);
}

function parseOutput(stdout: string, mode: Entrypoint['parse']): string {
  const text = stdout.replace(/\r\n?/g, '\n');
  if (mode === 'text') return text.trim();
  if (mode === 'lines') return spacedJson(JSON.stringify(text.split('\n').filter((line) => line.trim())));
  if (parseJson(text) === undefined)
    throw new StepError('skill_exec_failed', t`expected the program to print JSON, and got ${quote(text)}`);
  return spacedJson(text);
}

/** Spaced like Python's `json.dumps`, because published skills match `"key": "value"`. Numbers and key order stay. */
function spacedJson(json: string): string {
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[,:]|\s+/g, (token) => {
    if (token.startsWith('"')) return JSON.stringify(JSON.parse(token));
    return token.trim() && `${token} `;
  });
}
