import { estimateTokens } from '../models/tokens.js';
import { windowOf } from '../models/window.js';
import { writeAnswer } from '../review/answer.js';
import { transcriberOf } from '../sources/pictures/transcriber.js';
import type { ReadOptions } from '../sources/read-bytes.js';
import { readDocument } from '../sources/source.js';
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

export function readingOf(
  { workspace, installed: { settings }, encoding, signal }: AskContext,
  models: Models,
): ReadOptions {
  return { encoding, signal, transcriber: transcriberOf({ workspace, settings, model: () => models.live }) };
}

/** The text of all the sources. Undefined if that is too much for one prompt, or has a gap, which only the board keeps. */
export async function sourcesAsMaterial(context: AskContext, models: Models): Promise<string | undefined> {
  let room = windowOf(context.installed.settings.model) * MATERIAL_SHARE;
  const parts = [];
  for (const name of context.locations) {
    const { text, gaps } = await readDocument(name, readingOf(context, models));
    room -= estimateTokens(name + text);
    if (room < 0 || gaps) return undefined;
    parts.push({ name, text });
  }
  return fillTemplate('prompts/ask-material.md', { parts });
}
