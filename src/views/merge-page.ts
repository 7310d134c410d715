import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Project, projectJournal } from '../board/project.js';
import type { NewRecord } from '../journal/records.js';
import { isMergeRecord } from '../repo/merge-records.js';
import { clip } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';

const LINES_SHOWN = 20;
const LONGEST_LINE = 500;

/** What a page says of a merge, besides its standing. */
export interface MergeDetails {
  /** The subtasks that have been merged and checked since it last ended. */
  passed: string[];
  /** What stopped it, and at which subtask. */
  stop?: Omit<NewRecord<'merge_stopped'>, 'type'> & { subtask?: string };
  /** The last words of a background merge that has neither finished nor stopped for a person. */
  unfinished?: string;
  /** The project has an agent that could be a mender. */
  mayMend: boolean;
}

export function mergeLogFile(workspace: Workspace, project: string): string {
  return join(workspace.run, `${project}.merge.log`);
}

export const endOfMergeLog = (file: string): string => endOf(readFileSync(file, 'utf8'));

export function mergeDetails(workspace: Workspace, { name, subtasks }: Project): MergeDetails {
  const records = [...projectJournal(workspace, name).readNew()].filter(isMergeRecord);
  const names = new Map(subtasks.flatMap(({ repo, name }) => (repo ? [[repo.branch, name] as const] : [])));
  const endAt = records.findLastIndex(({ type }) => ['merge_done', 'merge_stopped', 'merge_outdated'].includes(type));
  const [end, last] = [records[endAt], records.at(-1)];
  const log = mergeLogFile(workspace, name);
  const loggedAt = statSync(log, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const isAnswered = end === last && end?.type !== 'merge_outdated' && end !== undefined;
  return {
    passed: records
      .slice(endAt + 1)
      .flatMap((record) => (record.type === 'merge_passed' ? (names.get(record.branch ?? '') ?? []) : [])),
    stop:
      last?.type === 'merge_stopped'
        ? { ...last, output: last.output && endOf(last.output), subtask: names.get(last.branch ?? '') }
        : undefined,
    unfinished: !isAnswered && loggedAt > (end ? Date.parse(end.at) : 0) ? endOfMergeLog(log) : undefined,
    mayMend: subtasks.some(({ repo, skill, agent }) => repo && (skill ?? agent)),
  };
}

function endOf(text: string): string {
  return text
    .trimEnd()
    .split('\n')
    .slice(-LINES_SHOWN)
    .map((line) => clip(line, LONGEST_LINE))
    .join('\n');
}
