import * as z from 'zod';
import { digestOf } from '../system/digest.js';
import { checkShape, parseJson } from '../system/documents.js';
import { fillTemplate } from '../workspace/templates.js';

const inputSchema = z.object({
  hook_event_name: z.enum(['PreCompact', 'SessionStart']),
  session_id: z.string(),
  transcript_path: z.string().min(1),
  cwd: z.string().optional(),
  custom_instructions: z.string().nullish(),
});
/** What Claude Code gives a hook on stdin. */
export type HookInput = z.infer<typeof inputSchema>;

export function parseHookInput(text: string): HookInput {
  return checkShape(inputSchema, parseJson(text), "The hook's JSON on stdin");
}

export function projectOfSession({ session_id }: HookInput): string {
  return `claude-${digestOf(session_id).slice(0, 8)}`;
}

/** PreCompact has no way to add to the context, so the brief comes with the SessionStart that follows. */
export function sessionStartOutput(brief: string): object {
  const additionalContext = fillTemplate('hosts/after-compaction.md', { brief });
  return { hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext } };
}
