import { relative } from 'node:path';
import { describeBytes, totalBytes } from '../../housekeeping/file-facts.js';
import type { SurveyedFile } from '../../housekeeping/survey.js';
import { clip, type Language } from '../../system/text.js';
import { commandLine, type Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';
import type { Cleanup, CleanupOptions } from './cleanup.js';

const KEPT_SHOWN = 30;

export function renderCleanupReport(
  workspace: Workspace,
  result: Omit<Cleanup, 'report'>,
  options: CleanupOptions,
  language: Language,
): string {
  const { project, files } = result;
  const groups = (['project', 'older', 'kept'] as const).map((name) => {
    const members = files.filter(({ group }) => group === name);
    const named = members.filter(({ reason }) => reason !== 'other');
    const shown = name === 'kept' ? named.toSorted(outputsFirst).slice(0, KEPT_SHOWN) : named;
    return {
      name,
      count: members.length,
      size: describeBytes(totalBytes(members)),
      more: named.length - shown.length,
      others: members.length - named.length,
      files: shown.map((file) => ({
        ...file,
        path: file.path.startsWith(`${workspace.root}/`) ? relative(workspace.root, file.path) : file.path,
        size: describeBytes(file.bytes),
        holds: file.holds && clip(file.holds.join(', '), 300),
      })),
    };
  });
  const whose = project ? [project] : options.handWritten ? ['--hand-written'] : [];
  const again = (...flags: string[]): string => commandLine(workspace, 'tasks', 'cleanup', ...whose, ...flags);
  const trashed = new Set(result.trashed);
  return fillTemplate(`${language}/cleanup.md`, {
    ...result,
    groups: groups.filter(({ count }) => count > 0),
    freed: describeBytes(totalBytes(files.filter(({ path }) => trashed.has(path)))),
    reply: options.approval,
    toApprove: again(...(options.recent ? ['--recent'] : []), '--yes'),
    toWiden: files.some(({ reason }) => reason === 'recent') && again('--recent'),
    toClose: files.some(({ reason }) => reason === 'open') && commandLine(workspace, 'tasks', 'close', 'ID'),
  });
}

function outputsFirst(a: SurveyedFile, b: SurveyedFile): number {
  return Number(b.reason === 'output') - Number(a.reason === 'output');
}
