import { existsSync } from 'node:fs';
import { type ClosedUnit, readData, WHOLE_TASK } from '../board/data-file.js';
import type { Forecast, Project } from '../board/project.js';
import { filesOf, type Planned, type Source } from '../board/subtask.js';
import { redactDocument } from '../sources/document.js';
import { keptTranscriber } from '../sources/pictures/transcriber.js';
import { isUrl, readDocument } from '../sources/source.js';
import { EarlierRecords } from '../subagent/records/earlier-records.js';
import { EarlierResults, isWhole } from '../subagent/units/earlier-results.js';
import { digestOfData, recipesOf } from '../subagent/units/recipe.js';
import { UnitFiles } from '../subagent/units/unit-files.js';
import { Fault } from '../system/errors.js';
import { sizeOf } from '../system/read.js';
import type { Workspace } from '../workspace/paths.js';
import type { Installed } from './check-plan.js';
import { estimateUse, type ToPay } from './estimate.js';
import { inWaves } from './order.js';

/** More than one, because the last run may have been interrupted or have used another model. */
const RUNS_LOOKED_AT = 3;

interface RerunContext extends Installed {
  workspace: Workspace;
}

/**
 * Links a new project to its plan's earlier runs (oldest first), and forecasts what it can reuse. It fetches nothing.
 */
export async function buildOnEarlier(project: Project, earlier: Project[], context: RerunContext): Promise<Project> {
  const withData = new Map<string, Planned[]>();
  for (const task of earlier.flatMap(({ subtasks }) => subtasks)) {
    if (sizeOf(filesOf(context.workspace, task.id).data) === 0) continue;
    withData.set(task.name, [...(withData.get(task.name) ?? []), task].slice(-RUNS_LOOKED_AT));
  }
  const subtasks = project.subtasks.map((task) => {
    const from = (withData.get(task.name) ?? []).map(({ id, session_key }) => ({ id, session_key }));
    const before = (withData.get(task.name) ?? []).flatMap(({ sources }) => sources);
    const moved = new Map(before.map(({ location, planned_as }) => [location, planned_as]));
    const sources = task.sources.map((source) => ({ ...source, planned_as: moved.get(source.location) }));
    const rule = task.rule && { ...task.rule, earlier_runs: earlier.slice(-RUNS_LOOKED_AT).map(({ name }) => name) };
    return project.fresh ? task : { ...task, sources, reuse_from: from, rule };
  });
  const { toPay, ...counts } = await forecastOf(subtasks, context);
  const deleted = deletedSources(project, earlier.at(-1), context);
  const isNews = earlier.length + counts.reused + counts.to_check + counts.kept.length + deleted.length > 0;
  const forecast = isNews ? { ...counts, estimate: estimateUse(toPay, context), deleted } : undefined;
  const follows = project.fresh ? undefined : earlier.findLast((run) => run.finished_at)?.name;
  return { ...project, subtasks, follows, forecast };
}

export async function forecastOf(
  subtasks: Planned[],
  context: RerunContext,
): Promise<Omit<Forecast, 'deleted' | 'estimate'> & { toPay: ToPay[] }> {
  const counts = { reused: 0, to_run: 0, to_check: 0, kept: [] as Forecast['kept'] };
  /** The digest of each subtask's data, where that is known before it runs. */
  const data = new Map<string, string>();
  const toPay: ToPay[] = [];
  for (const task of inWaves(subtasks).waves.flat()) {
    if (task.rule) continue;
    const units: (Source | undefined)[] = task.sources.length > 0 ? task.sources : [undefined];
    const predict = predictor(task, data, context);
    const parts: ClosedUnit[] = [];
    const left: (ToPay['sources'][number] | undefined)[] = [];
    let isDataKnown = true;
    for (const source of units) {
      const found = await predict(source);
      const size = source?.rows ?? 1;
      if (typeof found === 'string') {
        counts[found] += size;
        left.push(source);
        continue;
      }
      if ('knownRows' in found) {
        counts.reused += found.knownRows;
        counts.to_run += size - found.knownRows;
        if (source && size > found.knownRows) left.push({ ...source, share: 1 - found.knownRows / size });
        isDataKnown = false;
        continue;
      }
      for (const part of found) parts.push(part);
      const state = found[0]?.header.kept;
      if (state) counts.kept.push({ file: (source ?? task).target ?? '', state });
      else counts.reused += size;
    }
    if (left.length === 0 && isDataKnown) data.set(task.id, digestOfData(parts));
    if (left.length > 0) toPay.push({ ...task, sources: left.filter((source) => source !== undefined) });
  }
  return { ...counts, toPay };
}

/**
 * Predicts whether each unit is reused. URLs, and units whose input is not yet produced, can be checked only when they
 * run.
 */
function predictor(
  task: Planned,
  data: Map<string, string>,
  { workspace, catalog, settings }: RerunContext,
): (source?: Source) => Promise<ClosedUnit[] | { knownRows: number } | 'to_run' | 'to_check'> {
  if (task.skill === undefined) return async () => 'to_run';
  if (task.verify) return async () => (task.reuse_from?.length ? 'to_check' : 'to_run');
  const skill = catalog.get(task.skill);
  const earlier = new EarlierResults({ workspace, plan: task, files: new UnitFiles(workspace, task), skill, catalog });
  const dependencies = task.depends_on.flatMap((id) => data.get(id) ?? []);
  const recipeFor = recipesOf(task, { skill, catalog, settings, dependencies });
  const isByRow = task.each === 'row';
  const records = isByRow && task.fields && new EarlierRecords(task.fields, task.records === 'many');
  const runs = (records && task.reuse_from) || [];
  if (records) for (const { id } of runs) records.add(readData(filesOf(workspace, id).data));
  return async (source) => {
    const unit = { key: source?.location ?? WHOLE_TASK, target: (source ?? task).target };
    if (runs.length === 0 && !earlier.mayHave(unit)) return 'to_run';
    if (dependencies.length < task.depends_on.length || isUrl(unit.key)) return task.reuse_from ? 'to_check' : 'to_run';
    try {
      const options = { ...source, rows: isByRow, transcriber: keptTranscriber({ workspace, settings }) };
      const read = source && { ...source, ...redactDocument(await readDocument(source.location, options)) };
      if (records && read) return { knownRows: records.countKnown(recipeFor.basis, read) };
      const parts = earlier.find({ ...unit, text: read?.text, recipe: recipeFor(read) });
      return parts && isWhole(parts) ? parts : 'to_run';
    } catch (error) {
      if (error instanceof Fault) return 'to_run';
      throw error;
    }
  };
}

/** The last run's sources that no longer exist, and older deleted ones whose output files remain. */
function deletedSources(
  { subtasks }: Project,
  last: Project | undefined,
  { written }: RerunContext,
): Forecast['deleted'] {
  const patterns = new Set(subtasks.flatMap((task) => task.write_to ?? []));
  const made = patterns.size > 0 ? (written?.() ?? []).filter(({ pattern = '' }) => patterns.has(pattern)) : [];
  const isGone = (source: string): boolean => !isUrl(source) && !existsSync(source);
  // A source in a worktree is skipped: the worktree may be gone while the user's copy exists.
  const before =
    last?.subtasks.flatMap(({ sources, repo }) => (repo ? [] : sources).map(({ location }) => location)) ?? [];
  const deleted = new Map(before.filter(isGone).map((source) => [source, new Set<string>()]));
  for (const { source, file } of made)
    if (source && isGone(source) && existsSync(file)) deleted.set(source, (deleted.get(source) ?? new Set()).add(file));
  return [...deleted].map(([source, files]) => ({ source, files: [...files].sort() }));
}
