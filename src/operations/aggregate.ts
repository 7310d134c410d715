import { join, resolve } from 'node:path';
import { renderAdvice } from '../aggregate/advice.js';
import { outputProblems, writeOutput } from '../aggregate/output-file.js';
import { type Findings, renderCompletionReport, renderOutput } from '../aggregate/report.js';
import { type Item, tally } from '../aggregate/tally.js';
import { findProject, readBoard } from '../board/lookup.js';
import { type Project, projectNames, subtasksOf, updateProject } from '../board/project.js';
import { hasEnded } from '../board/state.js';
import type { Subtask } from '../board/subtask.js';
import type { LineView } from '../board/view.js';
import { InputError } from '../workspace/errors.js';
import { expandHome, type Workspace } from '../workspace/paths.js';
import { sizeOf } from '../workspace/read.js';
import { viewsOf } from './status.js';

export interface AggregateOptions {
  project?: string;
  out?: string;
  /** Overwrite a file that we did not write. */
  force?: boolean;
  onNotice?(text: string): void;
}

export interface Aggregation {
  project?: string;
  output: string;
  /** Every subtask is done. */
  complete: boolean;
  items: Item[];
  lines: LineView[];
  /** The completion report, and what waits on a person. */
  report: string;
}

/** Merges the data files into the output. It reads each status once, and opens no task file. */
export async function aggregate(workspace: Workspace, options: AggregateOptions): Promise<Aggregation> {
  const { project, subtasks } = choose(workspace, options.project);
  const wanted = outputPath(options.out) ?? project?.output ?? join(workspace.outputs, 'board.md');
  const language = project?.language ?? subtasks[0]?.language ?? 'en';
  const lines = viewsOf(subtasks);
  const findings: Findings = {
    title: project?.goal ?? (language === 'zh' ? '任务汇总' : 'Results'),
    layout: project?.aggregate ?? 'rank',
    language,
    lines,
    ...tally(subtasks),
  };
  const data = Object.fromEntries(subtasks.map(({ id, files }) => [id, sizeOf(files.data)]).filter(([, size]) => size));
  const text = [renderOutput(findings)];
  const { file: output } = await writeOutput(workspace, {
    file: wanted,
    text,
    force: options.force,
    project: project?.name,
    data,
  });
  if (output !== wanted)
    options.onNotice?.(`${wanted} is not as we wrote it, so it is kept. To overwrite it, add --force.`);
  if (project && !project.finished_at && lines.every(({ state }) => hasEnded(state))) {
    await updateProject(workspace, project.name, (stored) => {
      stored.finished_at = new Date().toISOString();
    });
  }
  const report = [renderCompletionReport(findings, output), renderAdvice(workspace, lines, language)]
    .filter(Boolean)
    .join('\n\n');
  const complete = lines.every(({ state }) => state === 'done');
  return { project: project?.name, output, complete, items: findings.items, lines, report };
}

/** Absolute, and checked. */
export function outputPath(out: string | undefined): string | undefined {
  if (out === undefined) return undefined;
  const file = resolve(expandHome(out));
  const [problem] = outputProblems(file);
  if (problem) throw new InputError(`--out: ${problem}`);
  return file;
}

function choose(workspace: Workspace, name: string | undefined): { project?: Project; subtasks: Subtask[] } {
  const handWritten = name === undefined && projectNames(workspace).length === 0 ? readBoard(workspace).subtasks : [];
  if (handWritten.length > 0) return { subtasks: handWritten };
  const project = findProject(workspace, name);
  return { project, subtasks: subtasksOf(workspace, project) };
}
