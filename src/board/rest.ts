import * as z from 'zod';

const span = z.tuple([z.number(), z.number()]);

/** What the rest of a project will take, as measured by its latest sample. Every figure is an estimate. */
export const restSchema = z.object({
  calls: z.number(),
  tokens: z.number(),
  cost: z.number(),
  /** The calls that are missing from `cost`. */
  unpriced_calls: z.number(),
  /** From the next spawn to its end. */
  seconds: z.number(),
  /** What sets that time. */
  limit: z.enum(['work', 'requests_per_minute', 'tokens_per_minute']),
  /** The subagents' time added up, which is what a cap on time counts. */
  work_seconds: z.number(),
  /** Where the sample's sources are unlike the others: with replies as long as its own, and in proportion. */
  range: z.object({ cost: span, seconds: span }).optional(),
  /** What the figures leave out: subtasks that the sample did not measure, reviews, and the calls for the output. */
  unmeasured: z.array(z.string()),
  /** The families that may still grow. `each` is what a finished member took on average, and `more` what the bounds still allow. */
  families: z
    .array(
      z.object({
        name: z.string(),
        made: z.int(),
        more: z.int(),
        each: z.object({ calls: z.number(), tokens: z.number(), cost: z.number() }).optional(),
      }),
    )
    .optional(),
  has_reviews: z.boolean(),
  has_write_up: z.boolean(),
});
export type Rest = z.infer<typeof restSchema>;
