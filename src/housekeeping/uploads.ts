import { uploadsIn } from '../workspace/uploads.js';
import { factsOf, IDLE_MS, isOlderThan, RECENT_MS } from './file-facts.js';
import type { CleanupGroup } from './groups.js';
import type { KeptReason, Survey, SurveyedFile } from './survey.js';

/** An upload goes with the last board files of the projects that read it. One that none reads goes once it is idle. */
export function surveyUploads(survey: Survey, boardFiles: SurveyedFile[]): SurveyedFile[] {
  const uploads = factsOf(uploadsIn(survey.workspace));
  if (uploads.length === 0) return [];
  const byPath = new Map(boardFiles.map((file) => [file.path, file]));
  const readers = survey.groups.map((group) => ({
    group,
    sources: sourcesOf(group),
    files: group.subtasks.flatMap(({ subtask }) =>
      Object.values(subtask.files).flatMap((path) => byPath.get(path) ?? []),
    ),
  }));
  return uploads.map((upload) => {
    const kept = (reason: KeptReason): SurveyedFile => ({ ...upload, group: 'kept', reason, isUnaggregated: false });
    const own = readers.filter(({ sources }) => sources.has(upload.path));
    const chosen = own.find(({ group }) => survey.chosen.includes(group));
    const others = own.filter((reader) => reader !== chosen && reader.files.length > 0);
    const staying = own.flatMap(({ files }) => files.filter(({ group }) => group === 'kept'));
    if (!upload.isPlain) return kept('foreign');
    if (!chosen && (staying.length > 0 || !isOlderThan(IDLE_MS, upload))) return kept('other');
    if (staying.length > 0) return kept(staying.every(({ reason }) => reason === 'recent') ? 'recent' : 'read');
    if (!survey.includesRecent && !isOlderThan(RECENT_MS, upload)) return kept('recent');
    return {
      ...upload,
      group: chosen && others.length === 0 ? 'project' : 'older',
      project: (others[0] ?? chosen)?.group.project?.name,
      reason: 'upload',
      isUnaggregated: false,
    };
  });
}

function sourcesOf({ project }: CleanupGroup): Set<string> {
  return new Set(project?.subtasks.flatMap(({ sources }) => sources.map(({ location }) => location)));
}
