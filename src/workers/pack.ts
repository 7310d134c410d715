import { readFileSync, type Stats, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Progress } from '../board/progress.js';
import type { PlannedSubtask } from '../board/subtask.js';
import { readTaskFile } from '../board/task-file.js';
import { dependencyFiles } from '../board/verdicts.js';
import type { JournalRecord } from '../journal/records.js';
import { loadCatalog } from '../skills/catalog.js';
import { digestWithScripts } from '../skills/scripts.js';
import { isUrl } from '../sources/source.js';
import type { Brief } from '../subagent/launch/launcher.js';
import { UnitLedger } from '../subagent/units/unit-ledger.js';
import { fileProblem } from '../system/read.js';
import { isWithin } from '../system/real-paths.js';
import { withoutKeys } from '../system/secrets.js';
import { loadSettings } from '../workspace/settings.js';
import { type FileArea, MAX_CARRIED_BYTES, PROTOCOL, PROTOCOL_WITH_SANDBOX, type QueuedHop } from './messages.js';
import { filesAt, isProgram, placeOf } from './places.js';

export interface HopToSend {
  brief: Brief;
  /** The subtask's place in its plan, from 1. */
  position: number;
}

interface Carried {
  of?: QueuedHop['files'][number]['of'];
  path: string;
  file: string;
  stats: Stats;
}

/** All that a hop needs from the board's disk. Undefined if that is too much to send. */
export function packJob(
  { brief, position }: HopToSend,
  { subtask, progress, journal }: { subtask: PlannedSubtask; progress: Progress; journal: JournalRecord[] },
): { job: QueuedHop; contents: Buffer[] } | undefined {
  const { workspace, id } = subtask;
  const plan = { ...subtask.plan, ...readTaskFile(subtask).task };
  const settings = loadSettings(workspace);
  const at = (id: string, ...places: FileArea[]): Carried[] =>
    places.flatMap((place) => {
      const root = placeOf({ workspace, id }, place);
      return [...filesAt(root)].map((found) => ({ ...found, of: { id, place }, file: join(root, found.path) }));
    });
  const fileOf = dependencyFiles(subtask);
  const carried = [
    ...at(id, 'data', 'output', 'spill'),
    // A worker gets no verdicts, so it is sent the data without what they refute.
    ...brief.dependencies.flatMap((dependency) => [
      ...at(dependency.id, 'data').map((data) => ({ ...data, file: fileOf(dependency) })),
      ...at(dependency.id, 'output'),
    ]),
    ...(plan.reuse_from ?? []).flatMap((earlier) => at(earlier.id, 'data')),
    ...usersFiles({ ...subtask, plan }, progress),
  ];
  if (carried.reduce((sum, { stats }) => sum + stats.size, 0) > MAX_CARRIED_BYTES) return undefined;
  const catalog = plan.command ? undefined : loadCatalog(workspace, settings);
  const { project, dependencies, checkpoint, parallel, sample } = brief;
  return {
    job: {
      protocol: plan.sandbox ? PROTOCOL_WITH_SANDBOX : PROTOCOL,
      workspace: workspace.root,
      ...{ project, plan, position, dependencies, checkpoint, parallel, sample, journal },
      skillDigest: catalog && digestWithScripts(catalog.get(plan.skill ?? ''), catalog),
      prices: settings.prices,
      files: carried.map(({ of, path, stats }) => ({ of, path, isProgram: isProgram(stats) })),
    },
    contents: carried.map(({ file }) => withoutKeys(readFileSync(file))),
  };
}

/** The sources that are still to be read, and the files of the plan's folder that a command names, such as its script. */
function usersFiles({ plan, files }: PlannedSubtask, { attempt, skipped }: Progress): Carried[] {
  const ledger = new UnitLedger(files.data, attempt);
  const isSkipped = new Set(skipped);
  const sources = plan.sources
    .map(({ location }) => location)
    .filter((source) => !isUrl(source) && !isSkipped.has(source) && (plan.command || !ledger.isFinished(source)));
  const named = (plan.command ?? []).map((word) => resolve(plan.cwd, word)).filter((file) => isWithin(plan.cwd, file));
  return [...new Set([...sources, ...named])].flatMap((file) => {
    const stats = !fileProblem(file) && statSync(file, { throwIfNoEntry: false });
    return stats ? { path: file, file, stats } : [];
  });
}
