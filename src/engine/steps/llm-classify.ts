import { messagesFor } from '../../models/model.js';
import type { StepOf } from '../../skills/step.js';
import { clip } from '../../system/text.js';
import { fillTemplate } from '../../workspace/templates.js';
import { choiceIn, notAChoice } from '../output-contract.js';
import { render, type StepCall } from '../run.js';
import { StepError } from '../step-error.js';
import { promptOf, steered } from './llm-chat.js';

const CLAUSE_END = /[.,;:!?()\n。，；：！？（）—]|\s-\s|\b(?:because|since|but)\b|因为|但是/i;
const NEGATION =
  /\b(?:no|not|non|nor|neither|never|cannot|unlikely|false|rather than|instead of|other than)\b|n['’]t\b|[不非没无否未]/i;
const BARE_DENIAL = /^\W*(?:no|nope|not really|false)\W*$|^\s*(?:不|否|不是|不对)\s*$/i;
const MARK = '\uE000';

export async function classify(step: StepOf<'llm_classify'>, { run, scope, signal }: StepCall): Promise<string> {
  const { system, task } = promptOf(render(step.with, scope), scope.input);
  const { choices, maxTokens, temperature } = step;
  const instructions = fillTemplate('prompts/classify.md', { system, choices });
  const ask = async (question: string): Promise<string> => {
    const messages = messagesFor(instructions, question);
    return (await run.options.model().complete({ messages, maxTokens, temperature, signal })).text;
  };
  const question = steered(task, step.id, run);
  let reply = await ask(question);
  if (labelIn(reply, choices) === undefined)
    reply = await ask(fillTemplate('prompts/classify-again.md', { question, reply: clip(reply, 600), choices }));
  const label = labelIn(reply, choices);
  if (label === undefined) throw new StepError('invalid_classification', notAChoice(reply, choices));
  return label;
}

/** The label that a reply is, or the only one that it names, unless it denies that one. */
function labelIn(reply: string, choices: string[]): string | undefined {
  const whole = choiceIn(reply, choices);
  if (whole !== undefined) return whole;
  const escaped = (choice: string): string => choice.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const longestFirst = choices.toSorted((a, b) => b.length - a.length).map(escaped);
  // As a whole word, so that NO is not found in "cannot", nor PASS in NOT_PASS.
  const mention = new RegExp(`(?<!\\w)(?:${longestFirst.join('|')})(?!\\w)`, 'gi');
  const [label, ...others] = new Set(reply.match(mention)?.map((word) => choiceIn(word, choices)));
  const isDenied = reply
    .replace(mention, MARK)
    .split(CLAUSE_END)
    .some((clause) => (clause.includes(MARK) ? NEGATION : BARE_DENIAL).test(clause));
  return others.length > 0 || isDenied ? undefined : label;
}
