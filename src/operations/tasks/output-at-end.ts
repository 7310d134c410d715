import { stampOfData } from '../../board/last-report.js';
import type { Conclusion } from '../../supervisor/supervise.js';

/** The end of a spawn of a project with `writes_output`. A sample has no output, as its write-up would be paid for twice. */
export function outputAtEnd(onNotice?: (text: string) => void): Conclusion {
  let written: string | undefined;
  return async ({ workspace, project, subtasks }, signal) => {
    const all = [...subtasks.values()];
    if (!project.writes_output || all.some(({ progress }) => progress.cause === 'sample')) return false;
    // Writing changes the project file, which sends the supervisor round again.
    const version = stampOfData(all.map(({ subtask }) => subtask)) + all.map(({ progress }) => progress.state).join();
    if (version === written) return false;
    written = version;
    const { aggregate } = await import('./aggregate.js');
    await aggregate(workspace, { project: project.name, signal, onNotice });
    return false;
  };
}
