import { messagesFor } from '../../models/model.js';
import type { StepOf } from '../../skills/step.js';
import { fillTemplate } from '../../workspace/templates.js';
import { choiceIn, notAChoice } from '../output-contract.js';
import { render, type StepCall } from '../run.js';
import { StepError } from '../step-error.js';
import { promptOf, steered } from './llm-chat.js';

export async function classify(step: StepOf<'llm_classify'>, { run, scope, signal }: StepCall): Promise<string> {
  const { system, task } = promptOf(render(step.with, scope), scope.input);
  const { choices, maxTokens, temperature } = step;
  const messages = messagesFor(fillTemplate('prompts/classify.md', { system, choices }), steered(task, step.id, run));
  const { text } = await run.options.model().complete({ messages, maxTokens, temperature, signal });
  const label = choiceIn(text, choices) ?? firstMentioned(text, choices);
  if (label === undefined) throw new StepError('invalid_classification', notAChoice(text, choices));
  return label;
}

/** As a whole word, so that NO is not found in "cannot", nor PASS in NOT_PASS. */
function firstMentioned(text: string, choices: string[]): string | undefined {
  const escaped = (choice: string): string => choice.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const longestFirst = choices.toSorted((a, b) => b.length - a.length).map(escaped);
  const mention = new RegExp(`(?<!\\w)(?:${longestFirst.join('|')})(?!\\w)`, 'i').exec(text);
  return mention ? choiceIn(mention[0], choices) : undefined;
}
