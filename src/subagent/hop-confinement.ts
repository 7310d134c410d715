import { confinementOf } from '../board/confinement.js';
import type { Confinement } from '../sandbox/confinement.js';
import { earlierFileOf } from './agents/changes-by-hand.js';
import type { Assignment } from './assignment.js';

/** For the programs of a hop, which may report for it. Undefined if its subtask has no sandbox. */
export function hopConfinement(assignment: Assignment): Confinement | undefined {
  const { brief, subtask, task, dependencies, host } = assignment;
  if (!task.sandbox) return undefined;
  const sources = task.sources.map((one) => (task.command ? one : { ...one, location: host.locate(one.location) }));
  const confinement = confinementOf(subtask, { ...task, sources }) as Confinement;
  const { id, name, files } = subtask;
  const given = [earlierFileOf(assignment) ?? [], ...dependencies.map(({ dataFile, outputs }) => [dataFile, outputs])];
  return {
    ...confinement,
    inputs: [...confinement.inputs, ...given.flat()],
    subagent: { id, name, hop: brief.progress.hop, cwd: task.cwd, files: [files.status, files.data] },
  };
}
