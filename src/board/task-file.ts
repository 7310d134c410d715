import { stringify } from 'yaml';
import { digestOf } from '../system/digest.js';
import { InputError } from '../system/errors.js';
import { splitFrontMatter } from '../system/front-matter.js';
import { readText } from '../system/read.js';
import type { Language } from '../system/text.js';
import { shellWords } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import { PROJECT_VERSION } from './project.js';
import { type Criterion, type PlannedSubtask, splitId, type Task, taskSchema } from './subtask.js';

const MAX_TASK_BYTES = 64 * 1024 * 1024;
const SOURCES_SHOWN = 20;

/** `position` is the subtask's place in the plan, from 1. */
export function renderTaskFile(subtask: PlannedSubtask, position: number): string {
  const task = taskSchema.parse(subtask.plan);
  // JSON is YAML too, and thousands of sources are written much faster that way.
  const sources = task.sources.map((source) => `  - ${JSON.stringify(source)}\n`).join('');
  const head = { version: PROJECT_VERSION, project: subtask.project, ...task, sources: sources ? undefined : [] };
  const fields = stringify(head, { lineWidth: 0 }) + (sources && `sources:\n${sources}`);
  const body = fillTemplate(`${subtask.language}/task.md`, {
    ...task,
    date: splitId(task.id).date,
    position,
    sources: task.sources.slice(0, SOURCES_SHOWN),
    moreSources: Math.max(0, task.sources.length - SOURCES_SHOWN),
    dataFile: subtask.files.data,
    criteria: task.acceptance.map((criterion) => describeCriterion(criterion, subtask.language)),
    // Quoted, so that no line of it can pass for a heading of ours.
    format: formatOf(task, subtask.language).replace(/^(?=#)/gm, '> '),
  });
  // Its digest must be that of the text as it is read back.
  return Buffer.from(`---\n${fields}---\n${body}\n`).toString().replace(/\r\n?/g, '\n');
}

/** Refuses a file that is not the one that was planned and approved. */
export function readTaskFile(subtask: PlannedSubtask): { task: Task; body: string } {
  const file = subtask.files.task;
  const text = readText(file, MAX_TASK_BYTES);
  if (digestOf(text) !== subtask.plan.task_digest) {
    throw new InputError(
      `The task file changed after it was planned, so it is not run: ${file}. ` +
        'To run it as approved, undo the edit or move the file away, then retry. To change the task, plan it anew.',
    );
  }
  // Its front matter was written from the plan, which is at hand, and parsing it would cost more than a short hop.
  return { task: taskSchema.parse(subtask.plan), body: splitFrontMatter(text, file).body.trim() };
}

export function formatOf(task: Task, language: Language): string {
  const kind = task.fields ? 'record' : task.write_to ? 'file' : 'item';
  return task.format?.trim() ?? fillTemplate(`${language}/${kind}-format.md`, task);
}

export function describeCriterion(criterion: Criterion, language: Language): string {
  if (typeof criterion === 'string') return criterion;
  const command = 'command' in criterion ? shellWords(criterion.command) : undefined;
  return fillTemplate(`${language}/criterion.md`, { ...criterion, command });
}
