import * as z from 'zod';

const excerptSchema = z.object({
  text: z.string(),
  /** Set when `text` is only the head: the file that has all of it, and its length in characters. */
  whole: z.object({ file: z.string(), length: z.number() }).optional(),
});

const turnSchema = z.object({
  type: z.literal('agent_turn'),
  text: z.string(),
  calls: z.array(z.object({ id: z.string(), name: z.string(), arguments: z.string(), extra: z.unknown().optional() })),
  reasoning: z.string().optional(),
  isCutOff: z.boolean(),
  /** How many more tokens the server counted in this request than we did. Usually below zero. */
  drift: z.number(),
  /** How many results from earlier contexts this one opened with. */
  carried: z.number(),
});

/** The result of the latest turn's first call that had none. */
const resultSchema = excerptSchema.extend({
  type: z.literal('agent_tool'),
  tool: z.string(),
  /** `returned`: the tool ended the hop, and the context with it. */
  outcome: z.enum(['ok', 'saved', 'failed', 'returned']),
  /** Digests of the call, and of the call with its whole result. */
  callKey: z.string(),
  resultKey: z.string(),
  progress: z.boolean().optional(),
});

/** Every record also has the `scope` of its loop. Each holds only what is new, so the journal grows linearly. */
export const agentRecordSchema = z.discriminatedUnion('type', [
  turnSchema,
  resultSchema,
  /** The server refused a request as too long, so `tokens` is trusted in place of the `configured` window. */
  z.object({ type: z.literal('agent_window'), tokens: z.number(), configured: z.number() }),
  /** A person's note joins the conversation here. */
  z.object({ type: z.literal('agent_steered'), text: z.string() }),
  /** The agent's last chance to save and to write a note begins. */
  z.object({ type: z.literal('agent_closing') }),
  z.object({ type: z.literal('agent_hand_over'), note: excerptSchema.optional() }),
  /** A limit stopped the loop. Whoever runs it again has changed something, so the counts start afresh. */
  z.object({ type: z.literal('agent_stopped'), reason: z.enum(['failing_call', 'turns', 'too_long']) }),
]);

export type AgentRecord = z.infer<typeof agentRecordSchema>;
export type TurnRecord = z.infer<typeof turnSchema>;
export type ResultRecord = z.infer<typeof resultSchema>;
export type Excerpt = z.infer<typeof excerptSchema>;
