import type { Step } from '../skills/step.js';
import { t } from '../system/language.js';
import { type ActiveRun, Pause, type StepOutput } from './run.js';
import { StepError } from './step-error.js';

/**
 * Journals that a step with a side effect is about to run. If it may have run already, the user decides. Gives the
 * step's output if they choose to skip it.
 */
export function guardSideEffect({ id }: Step, run: ActiveRun): StepOutput | undefined {
  const { mayHaveRun, answer = '' } = run.state.of(id);
  const [, word = '', output = ''] = /^\s*(\p{L}+)[.。]?\s*(?:[:：](.*))?$/su.exec(answer) ?? [];
  const answered = (...words: string[]): boolean => words.includes(word.toLowerCase());
  if (!(mayHaveRun || run.options.isRedo) || answered('retry', '重试')) {
    run.record({ type: 'step_begun', step: id });
    return undefined;
  }
  if (answered('skip', 'done', '跳过')) return { output: output.trim() };
  if (answered('cancel', '取消')) throw StepError.permanent('user_input_cancelled', t`cancelled by the user`);
  const text = [
    t`Step ${id} has a side effect, and may already have run. Check whether it did, then answer:`,
    t`- retry: to run it again`,
    t`- skip: to go on without running it (or "skip: TEXT", with TEXT as its output)`,
    t`- cancel: to end the run`,
  ];
  throw new Pause({ step: id, text: text.join('\n') });
}
