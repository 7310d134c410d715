import { dataText } from '../../board/data-file.js';
import { describeCriterion, formatOf } from '../../board/task-file.js';
import { headWithin } from '../../models/tokens.js';
import { fillTemplate } from '../../workspace/templates.js';
import type { Assignment } from '../assignment.js';

/** What a program that is the subagent reads on stdin. */
export function briefForCommand(assignment: Assignment, dependencyTokens: number): string {
  const { brief, subtask, task, taskText } = assignment;
  return fillTemplate('prompts/command-brief.md', {
    ...task,
    taskText,
    files: subtask.files,
    hop: brief.progress.hop,
    checkpoint: brief.checkpoint,
    notes: fillTemplate('prompts/notes.md', brief.progress),
    background: background(assignment, dependencyTokens),
  });
}

/** The task as an agent gets it. What is the same for every unit comes first, for the sake of prompt caches. */
export function briefForAgent(assignment: Assignment, dependencyTokens: number): string {
  const { brief, subtask, task } = assignment;
  return fillTemplate('prompts/agent-brief.md', {
    ...task,
    projectGoal: task.goal.includes(brief.project.goal) ? undefined : brief.project.goal,
    format: formatOf(task, subtask.language),
    criteria: task.acceptance.map((criterion) => describeCriterion(criterion, subtask.language)),
    background: background(assignment, dependencyTokens),
  });
}

/** The dependencies' data, why the last attempt was refused, and what a person has said. Often empty. */
export function background({ brief, task, dependencies }: Assignment, dependencyTokens: number): string {
  const share = Math.floor(dependencyTokens / Math.max(1, dependencies.length));
  const shown = dependencies.map(({ name, dataFile }) => {
    const whole = dataText(dataFile, 4 * share);
    const text = headWithin(whole, share);
    return { name, dataFile, text, isCut: text.length < whole.length };
  });
  return fillTemplate('prompts/background.md', {
    ...brief.progress,
    repo: task.repo && { ...task.repo, cwd: task.cwd },
    dependencies: dependencyTokens > 0 ? shown : [],
  }).trim();
}
