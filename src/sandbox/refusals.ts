import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { joinClauses } from '../system/joining.js';
import { t } from '../system/language.js';
import type { ProgramResult } from '../system/programs.js';
import { isWithin, realPath } from '../system/real-paths.js';
import { type FileRules, isHidden } from './file-rules.js';

const NAMED = 3;
const OUTPUT_SEARCHED = 20_000;
const NOT_WRITTEN = /read-only file system|EROFS|operation not permitted|resource busy|n[o']t writable/i;
const NOT_READ =
  /no such file|ENOENT|permission denied|EACCES|not found|cannot find|can't open|cannot open|not permitted/i;
const PATH = /(?<![\w.~/-])~?\/[^\s'"`‘’:,()]+/g;

interface Limits {
  rules: FileRules;
  /** Those that the proxy refused. */
  hosts: string[];
  folder: string;
}

/** Adds what the sandbox refused, and the key that allows it. The kernel tells only the program, so paths come from its output. */
export function withRefusals(result: ProgramResult, limits: Limits): ProgramResult {
  // What a program that succeeded printed may be a file's text, which can hold any words.
  const said = result.problem ? [result.stdout, result.stderr] : [result.stderr];
  const refusals = refusalsIn(said.map((text) => text.slice(-OUTPUT_SEARCHED)).join('\n'), limits);
  if (refusals.length === 0) return result;
  const note = t`the sandbox refused ${joinClauses(refusals, '; and ')}`;
  if (result.problem) return { ...result, problem: t`${result.problem} (${note})`, wasRefused: true };
  return { ...result, stderr: t`${result.stderr.trimEnd()}\n[Note: ${note}.]\n`.trimStart() };
}

function refusalsIn(output: string, { rules, hosts, folder }: Limits): string[] {
  const lines = output.split('\n');
  const pathsIn = (pattern: RegExp): string[] =>
    lines
      .filter((line) => pattern.test(line))
      .flatMap((line) => line.match(PATH) ?? [])
      .map((path) => path.replace(/^~/, homedir()));
  const unread = pathsIn(NOT_READ).filter((path) => existsSync(path) && isHidden(rules, realPath(path)));
  const unwritten = lines
    .filter((line) => NOT_WRITTEN.test(line))
    // A line may begin with the name of the program that printed it.
    .map((line) =>
      line
        .replace(/^\/\S+: (?=.*: )/, '')
        .match(PATH)
        ?.at(-1),
    );
  const outside = unwritten.flatMap((path) =>
    path && !rules.write.some((place) => isWithin(place, path)) ? path : [],
  );
  const inGit = outside.filter((path) => /\/\.git(\/|$)/.test(path));
  const others = outside.filter((path) => !inGit.includes(path) && !unread.includes(path));
  const allowing = (what: string, key: string, all: string[]): string[] => {
    const list = [...new Set(all)].slice(0, NAMED).join(', ');
    const flag = key === 'hosts' ? t`, or with --allow-host` : '';
    return list
      ? [t`${what} ${list}, which the user can allow with \`sandbox: { ${key}: [${list}] }\` in the plan${flag}`]
      : [];
  };
  const isBare = others.length + inGit.length === 0 && /read-only file system|EROFS/i.test(output);
  return [
    ...allowing(
      t`to connect to`,
      'hosts',
      hosts.map((host) => host.replace(/:(80|443)$/, '')),
    ),
    ...allowing(t`to read`, 'read', unread),
    ...allowing(
      t`to write to`,
      'write',
      others.map((path) => (existsSync(path) ? path : dirname(path))),
    ),
    ...(isBare
      ? [
          t`to write outside ${folder} and $TMPDIR, which the user can allow with \`sandbox: { write: [PATH] }\` in the plan`,
        ]
      : []),
    ...(inGit.length > 0 ? [t`to change the git repository, where the work is committed once it is accepted`] : []),
    ...(/listen EPERM|AF_UNIX/.test(output) ? [t`a Unix socket, which no program in it may open`] : []),
  ];
}
