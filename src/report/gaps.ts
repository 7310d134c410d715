import { finishedUnits, WHOLE_TASK } from '../board/data-file.js';
import type { Gap } from '../board/gaps.js';
import type { Subtask } from '../board/subtask.js';
import type { SubtaskView } from '../board/view.js';
import { redact } from '../system/secrets.js';

const REASONS = {
  en: { unread: 'It has not been read yet.', skipped: 'Skipped by the user.' },
  zh: { unread: '尚未读取。', skipped: '已由用户跳过。' },
};

export interface ReportedGap extends Omit<Gap, 'source'> {
  subtask: string;
  /** Null for a subtask that has no sources. */
  source: string | null;
  state: 'failed' | 'unread' | 'skipped';
}

/** Every source of a subtask that has no result, or only part of one, in plan order. */
export function gapsIn({ name: subtask, plan, files, language }: Subtask, view: SubtaskView): ReportedGap[] {
  if (!plan || (view.state === 'done' && view.skipped.length === 0)) return [];
  if (plan.sources.length === 0) {
    const failed = view.gaps.filter(({ source }) => source === WHOLE_TASK);
    return failed.map(({ reason }) => ({ subtask, source: null, reason, state: 'failed' }));
  }
  const skipped = new Set(view.skipped);
  const failures = new Map<string, Gap[]>();
  for (const gap of view.gaps) if (!failures.get(gap.source)?.push(gap)) failures.set(gap.source, [gap]);
  // A program reads its sources itself, and does not say which it has finished.
  const finished = plan.skill !== undefined && view.state !== 'done' ? finishedUnits(files.data) : undefined;
  return plan.sources.flatMap(({ location }): ReportedGap[] => {
    const source = redact(location);
    const noted = (state: 'unread' | 'skipped') => [{ subtask, source, reason: REASONS[language][state], state }];
    if (skipped.has(source)) return noted('skipped');
    if (!finished || finished.has(source)) return [];
    return failures.get(source)?.map((gap) => ({ subtask, ...gap, state: 'failed' })) ?? noted('unread');
  });
}
