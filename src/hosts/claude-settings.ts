import * as z from 'zod';
import { checkShape } from '../system/documents.js';
import { InputError, messageOf } from '../system/errors.js';
import { PROGRAM } from '../workspace/paths.js';

const serversSchema = z.object({ mcpServers: z.record(z.string(), z.looseObject({})).optional() });

const groupsSchema = z.array(
  z.object({ matcher: z.string().optional(), hooks: z.array(z.object({ command: z.string().optional() })).optional() }),
);
const hooksSchema = z.object({
  hooks: z.object({ PreCompact: groupsSchema.optional(), SessionStart: groupsSchema.optional() }).optional(),
});

/** Matches our hook, whichever install path it was written with. */
const OUR_HOOK = /main\.js'? --workspace .+ claude-hook$/;

/** `~/.claude.json`. What the user added to our entry, such as `env`, stays. */
export function editClaudeServers(text: string, file: string, [command, ...args]: string[]): string {
  return editJson({ text, file, schema: serversSchema }, (config) => {
    config.mcpServers ??= {};
    config.mcpServers[PROGRAM] = { ...config.mcpServers[PROGRAM], type: 'stdio', command, args };
  });
}

/** `~/.claude/settings.json`. */
export function editClaudeHooks(text: string, file: string, command: string): string {
  return editJson({ text, file, schema: hooksSchema }, (settings) => {
    settings.hooks ??= {};
    for (const event of ['PreCompact', 'SessionStart'] as const) {
      const groups = settings.hooks[event] ?? [];
      const ours = groups.flatMap(({ hooks = [] }) => hooks).find((hook) => OUR_HOOK.test(hook.command ?? ''));
      const fresh = { type: 'command', command };
      if (ours) ours.command = command;
      else groups.push({ ...(event === 'SessionStart' && { matcher: 'compact' }), hooks: [fresh] });
      settings.hooks[event] = groups;
    }
  });
}

/** Edits the parsed JSON and not zod's copy, so that other keys and their order are kept. */
function editJson<T>(
  { text, file, schema }: { text: string; file: string; schema: z.ZodType<T> },
  change: (document: T) => void,
): string {
  let document: T;
  try {
    document = JSON.parse(text.trim() || '{}');
  } catch (error) {
    throw new InputError(`${file}: is not valid JSON (${messageOf(error)}). Mend it, then set up again.`);
  }
  checkShape(schema, document, file);
  const before = JSON.stringify(document);
  change(document);
  if (JSON.stringify(document) === before) return text;
  return `${JSON.stringify(document, null, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2)}\n`;
}
