import type { ToolCall } from '../../models/model.js';
import { digestOf } from '../../system/digest.js';
import { isRecord, parseJson } from '../../system/documents.js';
import { messageOf, Suspension } from '../../system/errors.js';
import { clip } from '../../system/text.js';
import type { Toolbox } from '../../tools/tool.js';

type CallOutcome =
  { outcome: 'ok' | 'saved' | 'failed'; text: string } | { outcome: 'returned'; text: string; suspension: Suspension };

/** Errors that the model can fix are returned as text. It throws only if the call must run again on resuming. */
export async function callTool(
  call: ToolCall,
  { tools, isCutOff, signal }: { tools: Toolbox; isCutOff: boolean; signal: AbortSignal | undefined },
): Promise<CallOutcome> {
  const tool = tools.get(call.name);
  if (!tool)
    return failed(`There is no tool named ${call.name}. The tools are: ${[...tools.keys()].join(', ') || 'none'}.`);
  const args = argumentsOf(call);
  if (!args && isCutOff)
    return failed('The call was cut off at the length limit, and did not run. Send less in each call.');
  if (!args)
    return failed(`The arguments are not a JSON object, so the call did not run: ${clip(call.arguments, 200)}`);
  try {
    return { outcome: tool.savesResults ? 'saved' : 'ok', text: await tool.run(args, signal) };
  } catch (error) {
    if (error instanceof Suspension) {
      if (error.reason !== 'returned') throw error;
      return { outcome: 'returned', text: error.message, suspension: error };
    }
    signal?.throwIfAborted();
    return failed(messageOf(error));
  }
}

export function endsTask(call: ToolCall, tools: Toolbox): boolean {
  return tools.get(call.name)?.endsTask?.(argumentsOf(call) ?? {}) ?? false;
}

/** The same for two calls that differ only in spacing or in the order of their keys. */
export function keyOf(call: ToolCall): string {
  const sorted = (_key: string, value: unknown): unknown =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return digestOf(JSON.stringify([call.name, argumentsOf(call) ?? call.arguments], sorted));
}

function argumentsOf(call: ToolCall): Record<string, unknown> | undefined {
  const parsed = parseJson(call.arguments);
  // Small models sometimes encode the object twice.
  const args = typeof parsed === 'string' ? parseJson(parsed) : parsed;
  return isRecord(args) ? args : undefined;
}

function failed(reason: string): CallOutcome {
  return { outcome: 'failed', text: `Error: ${reason}` };
}
