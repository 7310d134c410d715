import { joinSentences } from '../system/joining.js';
import { t } from '../system/language.js';
import { clip, oneLine } from '../system/text.js';
import { proseOf } from './literals.js';
import { findPlaceholders } from './placeholders.js';
import { findQuestions } from './questions.js';

const FLAWS_NAMED = 8;

export interface Flaw {
  kind: 'empty' | 'placeholder' | 'question';
  /** The offending words. */
  text: string;
}

/** The flaws that code can detect with certainty. Doubtful cases are left to the model's review. */
export function findFlaws(answer: string, request: string): Flaw[] {
  if (!answer.trim()) return [{ kind: 'empty', text: '' }];
  const prose = proseOf(answer);
  return [
    ...findPlaceholders(prose, request).map((span) => ({ kind: 'placeholder' as const, ...span })),
    ...findQuestions(prose, request).map((span) => ({ kind: 'question' as const, ...span })),
  ].map(({ kind, start, end }) => ({ kind, text: answer.slice(start, end) }));
}

export function describeFlaws(flaws: Flaw[]): string {
  return joinSentences([...new Set(flaws.map(describeFlaw))].slice(0, FLAWS_NAMED));
}

function describeFlaw({ kind, text }: Flaw): string {
  if (kind === 'empty') return t`The answer is empty.`;
  const words = clip(oneLine(text), 120);
  return kind === 'placeholder'
    ? t`It has the unfilled placeholder ${words}.`
    : t`It asks the user for more: "${words}"`;
}
