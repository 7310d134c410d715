import { type Model, messagesFor } from '../models/model.js';
import { languageOf } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';

export interface Draft {
  text: string;
  /** The server stopped it at a length limit. */
  isCutOff: boolean;
}

/** The rules in every answer's prompt: ask no questions, and label assumptions. */
export function answerRules(request: string): string {
  return fillTemplate(`${languageOf(request)}/answer-rules.md`, {});
}

export function executorPrompt(request: string): string {
  return fillTemplate('prompts/ask-executor.md', { rules: answerRules(request) });
}

/** One model call. `task` is the request with whatever else the model should see. */
export async function writeAnswer(
  model: Model,
  { request, task, signal }: { request: string; task: string; signal?: AbortSignal },
): Promise<Draft> {
  const { text, isCutOff } = await model.complete({ messages: messagesFor(executorPrompt(request), task), signal });
  return { text, isCutOff };
}

export function lowConfidenceCount(answer: string): number {
  return answer.match(/[[【](?:推断结论|inference)[\s·]*(?:置信度|confidence)\s*[:：]\s*(?:低|low)/gi)?.length ?? 0;
}
