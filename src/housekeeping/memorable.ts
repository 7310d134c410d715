import { basename, relative } from 'node:path';
import { journalOf } from '../board/events.js';
import { isWithdrawn } from '../board/families.js';
import { projectJournal } from '../board/project.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import { viewOf } from '../board/view.js';
import type { JournalRecord } from '../journal/records.js';
import { type Language, oneLine } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import type { CleanupGroup } from './groups.js';
import type { Memory } from './memory.js';
import { isLeftover } from './survey.js';

const SUMMARY_FROM = 3;
/** Caps the memory lines of each kind, however many subtasks there are. */
const LINES_OF_A_KIND = 3;

export interface Results {
  /** The best items, best first. */
  top(): string[];
  output?: string;
}

/** The summary, failures, lessons and decisions to save to memory. There are often none. */
export function memoriesOf(workspace: Workspace, group: CleanupGroup, results: Results, language: Language): Memory[] {
  const subtasks = group.subtasks.filter((tracked) => !isLeftover(tracked) && !isWithdrawn(tracked.progress));
  const failures = new Map<string, object>();
  const lessons = new Map<string, object>();
  const decisions = new Map<string, object>();
  for (const record of group.project ? projectJournal(workspace, group.project.name).readNew() : [])
    if (record.type === 'note') decisions.set(record.text, { text: shorten(record.text, 30) });
  for (const tracked of subtasks) {
    const records = [...journalOf(tracked.subtask).readNew()];
    const failure = failureOf(tracked, records);
    if (failure && !failures.has(failure.reason)) {
      failures.set(failure.reason, {
        name: shorten(tracked.subtask.name, 10),
        reason: shorten(failure.reason, 28),
        cure: failure.cure,
        detail: shorten(failure.detail ?? '', 12),
      });
    }
    for (const record of records)
      if (record.type === 'lesson') lessons.set(record.text, { text: shorten(record.text, 50) });
    for (const { question, text } of tracked.progress.answers)
      decisions.set(`${question}/${text}`, { question: shorten(question, 15), text: shorten(text, 30) });
  }
  const done = subtasks.filter((tracked) => viewOf(tracked).state === 'done').length;
  const summaries = new Map<string, object>();
  if (subtasks.length >= SUMMARY_FROM && done > 0) {
    const { output } = results;
    summaries.set('', {
      intent: group.project?.intent,
      goal: shorten(group.project?.goal ?? subtasks.map(({ subtask }) => subtask.name).join(', '), 40),
      done,
      total: subtasks.length,
      top: shorten(results.top().join(', '), 30),
      output: output?.startsWith(`${workspace.root}/`) ? relative(workspace.root, output) : output,
    });
  }
  return Object.entries({ summary: summaries, failure: failures, lesson: lessons, decision: decisions }).flatMap(
    ([kind, found]) =>
      [...found].slice(-LINES_OF_A_KIND).map(([subject, values]) => ({
        subject: `${kind}/${subject}`,
        line: oneLine(fillTemplate(`${language}/memory-line.md`, { kind, ...values })),
      })),
  );
}

/** The subtask's last failure, and what fixed it or is likely to. */
function failureOf(
  tracked: TrackedSubtask,
  records: JournalRecord[],
): { reason: string; cure: string; detail?: string } | undefined {
  const { state, problem, cause, next } = viewOf(tracked);
  if ((state === 'blocked' || state === 'partial') && cause !== 'sample')
    return { reason: problem || next || state, cure: cause ?? 'blocked' };
  let failure: { reason: string; cure: string; detail?: string } | undefined;
  for (const event of records) {
    if (event.type === 'verdict' && event.reason && !/^(sample|growth|flags)$/.test(event.cause ?? '')) {
      const hasFailed = event.failures > 0 || event.cause || event.state === 'blocked' || event.state === 'partial';
      if (hasFailed)
        failure = { reason: event.reason, cure: state === 'done' ? 'retried' : (event.cause ?? 'blocked') };
    } else if (failure && event.type === 'answered') {
      failure = { ...failure, cure: event.type, detail: event.text };
    } else if (failure && event.type === 'return' && event.hop === undefined && event.proof) {
      failure = { ...failure, cure: 'proved' };
    } else if (failure && event.type === 'skipped') {
      failure = { ...failure, cure: event.type, detail: basename(event.source) };
    }
  }
  return failure && state === 'closed' ? { ...failure, cure: 'closed' } : failure;
}

/** `length` is in Chinese characters. Two Latin letters count as one. */
function shorten(text: string, length: number): string {
  let kept = '';
  let used = 0;
  for (const character of oneLine(text)) {
    used += character < '\u2e80' ? 0.5 : 1;
    if (used > length) return `${kept.trimEnd()}…`;
    kept += character;
  }
  return kept;
}
