import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import * as z from 'zod';
import { checkShape } from '../system/documents.js';
import { InputError, messageOf } from '../system/errors.js';
import { PROGRAM } from '../workspace/paths.js';

const configSchema = z.looseObject({
  mcp_servers: z.record(z.string(), z.looseObject({ env_vars: z.array(z.unknown()).optional() })).default({}),
});
type Config = z.infer<typeof configSchema>;

const OUR_HEADER = new RegExp(`^\\s*\\[\\s*mcp_servers\\s*\\.\\s*["']?${PROGRAM}["']?\\s*[.\\]]`);

/**
 * `~/.codex/config.toml`. Only our own table is written, so the user's comments and layout stay.
 * Codex hands a server none of the user's variables but those in `env_vars`.
 */
export function editCodexServers(text: string, file: string, ours: { server: string[]; variables: string[] }): string {
  const config = parseConfig(text, file);
  const [command, ...args] = ours.server;
  const earlier = config.mcp_servers[PROGRAM];
  const entry = {
    ...earlier,
    command,
    args,
    env_vars: [...new Set([...(earlier?.env_vars ?? []), ...ours.variables])],
  };
  if (isDeepStrictEqual(earlier, entry)) return text;

  const table = stringify({ mcp_servers: { [PROGRAM]: entry } }).trim();
  const edited = `${[withoutOurTable(text), table].filter(Boolean).join('\n\n')}\n`;
  if (parsesTo(edited, { ...config, mcp_servers: { ...config.mcp_servers, [PROGRAM]: entry } })) return edited;
  throw new InputError(`${file}: has its MCP servers in a form that cannot be added to. Add this by hand:\n${table}`);
}

function parseConfig(text: string, file: string): Config {
  let document: unknown;
  try {
    document = parse(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    const [summary] = messageOf(error).split('\n');
    const line = (error as { line?: number }).line;
    throw new InputError(`${file}: line ${line}: ${summary}. Mend it, then set up again.`);
  }
  return checkShape(configSchema, document, file);
}

function withoutOurTable(text: string): string {
  let isOurs = false;
  const kept = text.split('\n').filter((line) => {
    if (/^\s*\[/.test(line)) isOurs = OUR_HEADER.test(line);
    return !isOurs || /^\s*#/.test(line);
  });
  return kept.join('\n').trimEnd();
}

/** The edit is textual, so the result is parsed again to check that nothing else changed. */
function parsesTo(text: string, config: Config): boolean {
  try {
    return isDeepStrictEqual(parseConfig(text, ''), config);
  } catch {
    return false;
  }
}
