import { STATES } from '../journal/subtask-records.js';
import type { Language } from '../system/text.js';

export type State = (typeof STATES)[number];

const MARKS: Record<State, Record<Language, string>> = {
  waiting: { zh: '⏳ 等待启动', en: '⏳ Waiting' },
  running: { zh: '🔄 执行中', en: '🔄 Running' },
  done: { zh: '✅ 完成', en: '✅ Done' },
  partial: { zh: '⚠️ 部分完成', en: '⚠️ Partial' },
  blocked: { zh: '❌ 失败', en: '❌ Blocked' },
  need_user: { zh: '⚠️ 需要用户决策', en: '⚠️ Needs you' },
  closed: { zh: '⚠️ 已关闭', en: '⚠️ Closed' },
};

export function markOf(state: State, language: Language): string {
  return MARKS[state][language];
}

export function breakerMark(failures: number, language: Language): string {
  return language === 'zh' ? `❌ 暂停：连续失败 ${failures} 次` : `❌ Paused: ${failures} failures in a row`;
}

export function failuresOfMark(text: string): number | undefined {
  const [, ...counts] = /连续失败\s?(\d{1,6})|\b(\d{1,6}) failures in a row/i.exec(text) ?? [];
  return Number(counts.join('')) || undefined;
}

/** By its words where they are ours, else by its emoji. */
export function stateOfMark(text: string): State | undefined {
  const words = text
    .replace(/^[^\p{L}]+/u, '')
    .trim()
    .toLowerCase();
  const marks = (state: State): string[] => Object.values(MARKS[state]);
  return (
    STATES.find((state) => marks(state).some((mark) => mark.replace(/^\S+ /, '').toLowerCase() === words)) ??
    STATES.find((state) => text.includes([...MARKS[state].en][0] as string))
  );
}

/** The subtask goes no further until a person acts. */
export function needsPerson(state: State): boolean {
  return state === 'partial' || state === 'blocked' || state === 'need_user';
}

export function hasEnded(state: State): boolean {
  return state === 'done' || state === 'closed';
}
