import { estimateTokens } from '../models/tokens.js';
import { writeAnswer } from '../review/answer.js';
import { readSource } from '../sources/source.js';
import { fillTemplate } from '../workspace/templates.js';
import type { AskContext, Execution, Models } from './context.js';

/** The share of the window for sources. The rest is for the answer and, in a rewrite, the previous answer. */
export const MATERIAL_SHARE = 1 / 3;

/** One model call, with the sources in the prompt. */
export async function executeDirectly(
  { request, signal }: AskContext,
  models: Models,
  material: string,
): Promise<Execution> {
  const task = [request, material].filter(Boolean).join('\n\n');
  return { status: 'drafted', draft: await writeAnswer(models.remembered, { request, task, signal }), material };
}

/** The text of all the sources, or undefined if that is too much for one prompt. */
export async function sourcesAsMaterial({ locations, installed, signal }: AskContext): Promise<string | undefined> {
  let room = installed.settings.model.context_tokens * MATERIAL_SHARE;
  const parts = [];
  for (const name of locations) {
    const text = await readSource(name, { signal });
    room -= estimateTokens(name + text);
    if (room < 0) return undefined;
    parts.push({ name, text });
  }
  return fillTemplate('prompts/ask-material.md', { parts });
}
