import * as z from 'zod';
import { tidyKeys } from '../system/documents.js';
import { t } from '../system/language.js';

export const MESSAGE_WORD = '{message}';

const word = z
  .union([z.string(), z.number()], { error: () => t`expected text. Put "${MESSAGE_WORD}" in quotes.` })
  .transform(String)
  // Inside a script, as after `sh -c`, a message written by a model would run as code.
  .refine((text) => text === MESSAGE_WORD || !text.includes(MESSAGE_WORD), {
    error: () => t`${MESSAGE_WORD} must be a word by itself. In a script, use "$OPENCLAW_MESSAGE".`,
  });

/** The command that tells a person that a subtask needs them, or that a project has ended. */
export const notifySchema = z.preprocess(
  tidyKeys,
  z.strictObject({
    command: z
      .array(word, { error: () => t`expected a list of words, such as [notify-send, "${MESSAGE_WORD}"]` })
      .refine(([program]) => program && program !== MESSAGE_WORD, { error: () => t`must start with a program.` }),
    timeout_seconds: z.number().positive().max(600).default(10).describe('For that command.'),
  }),
);
export type NotifySetting = z.infer<typeof notifySchema>;
