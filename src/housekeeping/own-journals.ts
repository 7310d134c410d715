import { basename, join } from 'node:path';
import { journalOf } from '../board/events.js';
import { readBoard } from '../board/lookup.js';
import { isCleared, projectFile, projectJournal, subtasksOf } from '../board/project.js';
import { isFromNewerRelease, Journal } from '../journal/journal.js';
import type { RecordType } from '../journal/records.js';
import { InputError } from '../system/errors.js';
import { namesIn } from '../system/read.js';
import type { Workspace } from '../workspace/paths.js';
import { type FileFacts, factsOf, isOlderThan, RECENT_MS } from './file-facts.js';
import type { Scan, Stale } from './session-store.js';
import { hasWorktrees } from './worktrees.js';

const RUN_GOES_ON: RecordType[] = ['run_access', 'run_started', 'run_paused', 'run_answered'];
const ASK_GOES_ON: RecordType[] = ['ask_event', 'ask_reply', 'ask_planned', 'ask_question'];

/**
 * Finds our own stale journals. A project's hold its state, so they expire only after its clean-up, together with its
 * project file. The `ledgers` belong to the workspace and never expire.
 */
export function scanJournals(workspace: Workspace, ledgers: string[]): Scan {
  const { projects, subtasks, problems } = readBoard(workspace);
  if (problems.length > 0) throw InputError.listing('The journals are left alone until this is mended', problems);
  const isOld = (file: FileFacts): boolean => file.isPlain && isOlderThan(RECENT_MS, file);
  const indexed = new Set([
    ...subtasks.map((subtask) => journalOf(subtask).file),
    ...projects.map(({ name }) => projectJournal(workspace, name).file),
    ...ledgers.map((name) => new Journal(workspace, name).file),
  ]);
  const stale: Stale[] = [];
  let registered = projects.length;
  for (const project of projects.filter((one) => isCleared(workspace, one) && !hasWorktrees(one))) {
    const files = factsOf([
      projectFile(workspace, project.name),
      projectJournal(workspace, project.name).file,
      ...subtasksOf(workspace, project).map((subtask) => journalOf(subtask).file),
    ]);
    if (files.every(isOld)) stale.push({ kind: 'expired', key: project.name, files });
  }
  const names = namesIn(workspace.journals).filter((name) => name.endsWith('.jsonl'));
  for (const file of factsOf(names.map((name) => join(workspace.journals, name)))) {
    if (indexed.has(file.path) || !file.isPlain) continue;
    const key = basename(file.path, '.jsonl');
    const kind = kindOf(new Journal(workspace, key), ['run_finished', 'run_failed']);
    if (kind !== 'orphan') registered++;
    if (kind !== 'unfinished' && isOld(file)) stale.push({ kind: kind, key, files: [file] });
  }
  return { stale, registered };
}

/** Whether a `skills run` or `ask` session is under way, paused, interrupted or failed. */
export function isResumable(workspace: Workspace, session: string): boolean {
  const journal = new Journal(workspace, session);
  return isFromNewerRelease(journal.file) || kindOf(journal, ['run_finished']) === 'unfinished';
}

/** Classifies the journal of a `skills run` or `ask` session. A run is over after one of the `endings`. */
function kindOf(journal: Journal, endings: RecordType[]): Stale['kind'] | 'unfinished' {
  const isOver = new Map<string, boolean>();
  for (const { type, run = '' } of journal.readNew()) {
    if (type === 'hop_start') return 'orphan';
    if (type === 'ask_delivered') return 'expired';
    if (endings.includes(type)) isOver.set(run, true);
    if (RUN_GOES_ON.includes(type)) isOver.set(run, false);
    if (ASK_GOES_ON.includes(type)) isOver.set('ask', false);
  }
  if (isOver.size === 0) return 'orphan';
  return [...isOver.values()].every(Boolean) ? 'expired' : 'unfinished';
}
