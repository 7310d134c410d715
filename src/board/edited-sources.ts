import { readFileSync, statSync } from 'node:fs';
import { loadCatalog } from '../skills/catalog.js';
import { workingStep } from '../skills/step.js';
import { MAX_SOURCE_BYTES } from '../sources/read-bytes.js';
import { isUrl } from '../sources/source.js';
import { digestOf } from '../system/digest.js';
import { redact, withoutKeys } from '../system/secrets.js';
import type { Workspace } from '../workspace/paths.js';
import { settingsOrDefaults } from '../workspace/settings.js';
import { readData, wholeOf } from './data-file.js';
import { journalOf } from './events.js';
import { type Project, subtasksOf } from './project.js';
import type { PlannedSubtask, Subtask } from './subtask.js';

/** A file server's clock may be behind ours. */
const CLOCK_SLACK_MS = 60_000;

/**
 * The files that have been edited since the subtask read them, unless the project's own work did that. It opens only
 * those that were touched since the plan was made.
 */
export function editedSources(
  { workspace, plan, files }: Subtask,
  project: Project,
): { location: string; position: number }[] {
  const plannedAt = Date.parse(project.created_at);
  // After the clock was set back, a file's time says nothing.
  const since = plannedAt > Date.now() ? 1 : plannedAt - CLOCK_SLACK_MS;
  const ignored = new Set([project.output, project.written_output, ...(project.changing_sources ?? [])]);
  const touched = new Map<string, { location: string; position: number }>();
  for (const [index, { location }] of (plan?.skill ? plan.sources : []).entries()) {
    if (!isUrl(location) && !ignored.has(location) && changedAt(location) >= since)
      touched.set(redact(location), { location, position: index + 1 });
  }
  const edited = [];
  for (const { header } of touched.size > 0 ? readData(files.data) : []) {
    const key = header ? wholeOf(header) : '';
    const source = touched.get(key);
    if (source && header?.file_digest && touched.delete(key) && isEdited(source.location, header.file_digest))
      edited.push(source);
  }
  const hops = edited.length > 0 ? subtasksOf(workspace, project).filter(effectsOf(workspace)).flatMap(hopTimes) : [];
  const isByHop = (at: number): boolean => hops.some(({ from, to }) => from <= at && at <= to);
  return edited.filter(({ location }) => !isByHop(changedAt(location)));
}

/** Gives the test for a subtask that may do more than read and write its own results. */
export function effectsOf(workspace: Workspace): (subtask: PlannedSubtask) => boolean {
  const catalog = loadCatalog(workspace, settingsOrDefaults(workspace));
  return ({ plan }) => {
    if (!plan.skill || plan.delivery || plan.repo || plan.grants.includes('commands')) return true;
    const steps = catalog.find(plan.skill)?.skill.steps.map(workingStep) ?? [];
    return steps.some((step) => step.kind === 'skill_exec' || step.hasSideEffect);
  };
}

function hopTimes(subtask: Subtask): { from: number; to: number }[] {
  const hops: { from: number; to: number }[] = [];
  for (const { type, at } of journalOf(subtask).readNew()) {
    const last = hops.at(-1);
    if (type === 'hop_start') hops.push({ from: Date.parse(at), to: Number.POSITIVE_INFINITY });
    else if (last?.to === Number.POSITIVE_INFINITY && (type === 'hop_end' || type === 'verdict'))
      last.to = Date.parse(at);
  }
  return hops;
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
