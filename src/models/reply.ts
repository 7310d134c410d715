import { digestOf } from '../system/digest.js';
import type { Endpoint } from './endpoint.js';
import { type ModelReply, type ModelRequest, Throttled, type ToolCall, UnusableReply, type Usage } from './model.js';
import type { Draft } from './protocols/protocol.js';
import { replayOf } from './replay.js';
import { silentCut } from './silent-cut.js';
import { withoutThinking } from './thinking.js';
import { estimateRequest, estimateTokens } from './tokens.js';

const VISIBLE = /[^\s\p{Cf}]/u;

/** What an answer comes to, on any protocol. One that holds no reply throws, with its usage if it was paid for. */
export function replyOf(draft: Draft, request: ModelRequest, endpoint: Endpoint): ModelReply {
  const { counts, thoughts, reasoning, isCutOff } = draft;
  const content = VISIBLE.test(draft.text) ? draft.text : '';
  const toolCalls = callsOf(draft, request);
  const written = [thoughts, content, ...toolCalls.map((call) => call.name + call.arguments)].join('');
  const usage = usageOf(draft, request, written);
  const fault = draft.fault ?? silentCut(usage, request, endpoint);
  if (fault) {
    const isPaid = (counts?.input || written || fault.blame === 'input') && !(fault instanceof Throttled);
    throw isPaid ? new UnusableReply(fault, usage) : fault;
  }
  if (written) request.listener?.onOutput();
  // Servers need reasoning back only with the calls that it led to.
  const kept = toolCalls.length > 0 ? draft.kept : undefined;
  const hasReasoning = kept || reasoning !== undefined || toolCalls.some(({ extra }) => extra !== undefined);
  return {
    text: withoutThinking(content, (tag) => request.messages.some((shown) => tag.test(shown.content))),
    toolCalls,
    ...(reasoning !== undefined && { reasoning }),
    ...(hasReasoning && { replay: replayOf(kept, usage.thinking ?? estimateTokens(thoughts), endpoint) }),
    isCutOff,
    usage,
  };
}

function usageOf({ counts = {} }: Draft, request: ModelRequest, written: string): Usage {
  const { input: prompt, output: completion = 0, total = 0, cachedInput, cacheWrite, cost } = counts;
  const cache = (cachedInput ?? 0) + (cacheWrite ?? 0);
  // A part cannot be larger than its whole, so such a server counts the two apart.
  const whole = (rest: number, part: number): number => (part > rest ? rest + part : rest);
  const input = prompt && whole(prompt, cache);
  // xAI and Gemini count thinking only in the total.
  const output = Math.max(whole(completion, counts.thinking ?? 0), input ? total - input : 0);
  const thinking = counts.thinking ?? (completion || !written ? output - completion : 0);
  return {
    input: input ?? Math.max(cache, estimateRequest(request)),
    output: output || estimateTokens(written),
    ...(cachedInput && { cachedInput }),
    ...(cacheWrite && { cacheWrite }),
    ...(thinking > 0 && { thinking }),
    ...(cost !== undefined && { cost }),
    ...(!(input && (output || !written)) && { isEstimate: true }),
  };
}

function callsOf({ calls }: Draft, request: ModelRequest): ToolCall[] {
  const taken = new Set(request.messages.flatMap((message) => (message.role === 'tool' ? [message.callId] : [])));
  return calls.map((call) => {
    // Servers leave ids out or repeat them. Nine letters and digits suit the strictest chat templates.
    const id = call.id && !taken.has(call.id) ? call.id : digestOf(`call ${taken.size}`).slice(0, 9);
    taken.add(id);
    return {
      id,
      name: call.name || 'unnamed',
      arguments: call.arguments?.trim() || '{}',
      ...(call.extra !== undefined && { extra: call.extra }),
    };
  });
}
