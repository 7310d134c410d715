import * as z from 'zod';
import { tidyKeys } from '../system/documents.js';

const fields = <Shape extends z.ZodRawShape>(shape: Shape) => z.preprocess(tidyKeys, z.strictObject(shape));
const words = z.array(z.union([z.string(), z.number()]).transform(String));

/** A dotted path into the program's JSON, where `*` is each entry of a list. `when` picks the documents to look in. */
const selectorSchema = z.preprocess(
  (value) => (typeof value === 'string' ? { path: value } : value),
  z.strictObject({ path: z.string(), when: z.record(z.string(), z.unknown()).default({}) }),
);
export type Selector = z.infer<typeof selectorSchema>;

const selectors = z
  .preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(selectorSchema))
  .default([]);

/** How to run another agent program as a subagent, and how to read what it prints. */
export const agentPresetSchema = fields({
  command: words.pipe(z.array(z.string()).min(1)),
  model_args: words.default([]),
  cost_args: words.default([]),
  token_args: words.default([]),
  output: fields({
    format: z.enum(['text', 'json', 'json_lines']).default('text'),
    answer: selectors,
    error: selectors,
    denied: selectors,
    input_tokens: selectors,
    /** Parts of the input. */
    cached_input_tokens: selectors,
    cache_write_tokens: selectors,
    output_tokens: selectors,
    /** A part of the output. */
    thinking_tokens: selectors,
    cost: selectors,
  })
    .refine(
      ({ format, answer }) => format === 'text' || answer.length > 0,
      'needs the path of its answer. Add `answer`.',
    )
    .prefault({}),
});
export type AgentPreset = z.infer<typeof agentPresetSchema>;
