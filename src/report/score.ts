import type { Ranking } from '../board/project.js';
import type { Subtask } from '../board/subtask.js';
import type { Item } from '../results/items.js';
import { fold } from '../system/text.js';

const DAY_MS = 86_400_000;
/** Only a labelled date is the mention's own. "Founded 1994-07-05" says nothing of how fresh it is. */
const DATE = /(?:\bdate|日期) ?: ?(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})/;

/** Ages count up to the day of `created_at`, so that the same data scores the same on any day. */
export type Scoring = Ranking & { created_at?: string };

/** What one mention adds to its item's score: weight × decay × relevance. */
export function scorerFor(subtask: Subtask, scoring: Scoring): (mention: Item) => number {
  const { weight = 1, date } = subtask.plan ?? {};
  const keywords = Object.entries(scoring.relevance ?? {}).map(([word, factor]) => ({ word: wordOf(word), factor }));
  const { half_life_days: halfLife, created_at: plannedAt = '' } = scoring;
  if (!halfLife && keywords.length === 0) return () => weight;
  const today = Date.parse(plannedAt.slice(0, 10));
  return ({ name, note }) => {
    const text = fold(`${name}\n${note}`);
    const [, year, month, day] = DATE.exec(text) ?? [];
    const then = year ? Date.UTC(Number(year), Number(month) - 1, Number(day)) : Date.parse(date ?? '');
    const decay = halfLife && then < today ? 0.5 ** ((today - then) / DAY_MS / halfLife) : 1;
    return keywords.reduce((score, { word, factor }) => (word.test(text) ? score * factor : score), weight * decay);
  };
}

/** `art` is not in `Bharti`. Chinese has no spaces, so there any occurrence counts. */
function wordOf(keyword: string): RegExp {
  const word = fold(keyword);
  const [before, after] = [/^\w/.test(word) ? '\\b' : '', /\w$/.test(word) ? '\\b' : ''];
  return new RegExp(before + word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') + after);
}
