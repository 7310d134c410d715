import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import * as z from 'zod';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { runProgram } from '../system/programs.js';
import { CLI_FILE, PROGRAM } from '../workspace/paths.js';
import type { Board } from './order.js';
import type { RelayedReply } from './relay-client.js';

const callSchema = z.object({ words: z.array(z.string()), cwd: z.string(), stdin: z.string() });

/** The `tasks` commands that may be called from inside, with their flags. None names a file to read or to write. */
const FLAGS: Record<string, string[]> = {
  append: ['unit', 'source'],
  checkpoint: ['completed', 'next'],
  return: ['tag', 'next', 'completed', 'proof', 'lesson', 'wrote'],
  propose: ['name'],
  run: [],
  status: [],
  query: ['limit', 'timeout'],
};
const REPORTS = ['append', 'checkpoint', 'return'];
const ONLY_READS = ['status', 'query'];

export async function runRelayed(body: string, board: Board, env: NodeJS.ProcessEnv): Promise<RelayedReply> {
  const { words, cwd, stdin } = callSchema.parse(JSON.parse(body));
  const { subagent } = board;
  const { exitCode, stdout, stderr } = await runProgram({
    argv: [process.execPath, CLI_FILE, '--workspace', board.workspace, ...permittedWords(words, cwd, board)],
    cwd: board.cwd,
    env: { ...env, OPENCLAW_TASK_ID: subagent?.id, OPENCLAW_HOP: subagent && String(subagent.hop) },
    stdin,
  });
  return { status: exitCode ?? 1, stdout, stderr };
}

/** The words are parsed and written anew, so that the command outside cannot read them in another way. */
export function permittedWords(words: string[], cwd: string, { subagent }: Board): string[] {
  const valued = ['workspace', ...Object.values(FLAGS).flat()].map((name) => [name, { type: 'string' }]);
  const { tokens, positionals } = parseArgs({
    args: words,
    options: Object.fromEntries(valued),
    strict: false,
    tokens: true,
  });
  const [group, verb = '', ...rest] = positionals;
  const verbs = subagent ? Object.keys(FLAGS) : ONLY_READS;
  const who = subagent ? t`the subagent ${subagent.id}` : t`a check`;
  if (group !== 'tasks' || !verbs.includes(verb)) {
    const command = [PROGRAM, ...positionals.slice(0, group === 'tasks' ? 2 : 1)].join(' ');
    throw new InputError(
      t`Only a person may run \`${command}\`, and this is ${who}, in a sandbox. It may run tasks ${verbs.join(', ')}.${subagent ? t` Return need_user to ask.` : ''}`,
    );
  }
  if (subagent && REPORTS.includes(verb)) {
    if (rest[0] !== subagent.id && rest[0] !== subagent.name)
      throw new InputError(t`In a sandbox, ${who} can report only for itself, and not for ${rest[0]}.`);
    rest[0] = subagent.id;
  }
  const flags = tokens.flatMap((token) => {
    if (token.kind !== 'option' || token.name === 'workspace') return [];
    if (token.name === 'json') return '--json';
    if (!FLAGS[verb]?.includes(token.name))
      throw new InputError(t`${token.rawName}: cannot be given to \`tasks ${verb}\` in a sandbox. Leave it out.`);
    const value = token.value ?? '';
    return `--${token.name}=${token.name === 'wrote' ? resolve(cwd, value) : value}`;
  });
  return ['tasks', verb, ...flags, '--', ...rest];
}
