import type { State } from '../../board/state.js';
import type { Language } from '../../system/text.js';

/** Only emoji that every terminal draws two columns wide, which ⚠️ is not. */
export const MARKS: Record<State | 'stopped', string> = {
  waiting: '⏳',
  running: '🔄',
  done: '✅',
  partial: '🔶',
  blocked: '❌',
  need_user: '❓',
  closed: '⚫',
  stopped: '🛑',
};

const en = {
  name: 'Subtask',
  progress: 'Progress',
  quiet: 'Quiet',
  failures: 'Fails',
  tokens: 'Tokens',
  now: 'Now',
  done: (fraction: string) => `${fraction} done`,
  running: (count: number) => `${count} running`,
  stuck: (count: number) => `${count} need${count === 1 ? 's' : ''} you`,
  closed: (count: number) => `${count} closed`,
  more: (count: number) => `… and ${count} more`,
  after: (name: string) => `after ${name}`,
};

const zh: typeof en = {
  name: '子任务',
  progress: '进度',
  quiet: '静默',
  failures: '失败',
  tokens: 'Tokens',
  now: '当前',
  done: (fraction) => `完成 ${fraction}`,
  running: (count) => `执行中 ${count}`,
  stuck: (count) => `待处理 ${count}`,
  closed: (count) => `已关闭 ${count}`,
  more: (count) => `… 另有 ${count} 个`,
  after: (name) => `等待 ${name}`,
};

export const WORDS: Record<Language, typeof en> = { en, zh };

/** At most 5 characters, up to four days. */
export function duration(seconds: number): string {
  const two = (count: number): string => String(Math.floor(count)).padStart(2, '0');
  if (seconds < 60) return `${Math.floor(seconds)}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m${two(seconds % 60)}`;
  return `${Math.floor(seconds / 3600)}h${two((seconds % 3600) / 60)}`;
}
