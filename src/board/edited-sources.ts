import { readFileSync, statSync } from 'node:fs';
import { MAX_SOURCE_BYTES } from '../sources/read-bytes.js';
import { isUrl } from '../sources/source.js';
import { digestOf } from '../system/digest.js';
import { redact, withoutKeys } from '../system/secrets.js';
import { readData } from './data-file.js';
import type { Project } from './project.js';
import type { Subtask } from './subtask.js';

/** A file server's clock may be behind ours. */
const CLOCK_SLACK_MS = 60_000;

/** The files that have been edited since the subtask finished them. It opens only those touched since the plan was made. */
export function editedSources({ plan, files }: Subtask, project: Project): { location: string; position: number }[] {
  const since = Date.parse(project.created_at) - CLOCK_SLACK_MS;
  const touched = new Map<string, { location: string; position: number }>();
  for (const [index, { location }] of (plan?.skill ? plan.sources : []).entries()) {
    const isOurs = location === project.output || location === project.written_output;
    if (!isUrl(location) && !isOurs && changedAt(location) >= since)
      touched.set(redact(location), { location, position: index + 1 });
  }
  const edited = [];
  for (const { header } of touched.size > 0 ? readData(files.data) : []) {
    const source = header && touched.get(header.key);
    if (source && header.file_digest && isEdited(source.location, header.file_digest)) edited.push(source);
  }
  return edited;
}

/** A file that can no longer be opened keeps its results. */
export function isEdited(file: string, digest: string): boolean {
  try {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_SOURCE_BYTES) return stats.isFile();
    const bytes = readFileSync(file);
    // A worker is sent the file without any keys that it holds.
    return digest !== digestOf(bytes) && digest !== digestOf(withoutKeys(bytes));
  } catch {
    return false;
  }
}

/** Unlike the time of modification, a copy or a move cannot set it back. */
function changedAt(file: string): number {
  try {
    return statSync(file).ctimeMs;
  } catch {
    return 0;
  }
}
