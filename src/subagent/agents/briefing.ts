import { readData } from '../../board/data-file.js';
import { outputFolder, runsCommands } from '../../board/subtask.js';
import { describeCriterion, formatOf } from '../../board/task-file.js';
import { headWithin } from '../../models/tokens.js';
import { promptName } from '../../sources/names.js';
import { shellWords } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';
import { type Assignment, planFolderOf } from '../assignment.js';
import { describeCheck } from '../base-check.js';
import { isOneReply } from '../units/width.js';
import { rightsOf } from './agent-rights.js';
import { changesByHand } from './changes-by-hand.js';

/** What a program that is the subagent reads on stdin. */
export function briefForCommand(assignment: Assignment, dependencyTokens: number, isResumed: boolean): string {
  const { brief, subtask, task, taskText } = assignment;
  return fillTemplate('prompts/command-brief.md', {
    ...task,
    taskText,
    isResumed,
    // Claude Code refuses a command that has a variable in it.
    idWord: shellWords([subtask.id]),
    outputFolder: !task.repo && rightsOf(subtask.workspace, task)?.write,
    planFolder: task.cwd,
    files: subtask.files,
    hop: brief.progress.hop,
    checkpoint: brief.checkpoint,
    notes: fillTemplate('prompts/notes.md', brief.progress),
    background: background(assignment, dependencyTokens),
  });
}

/** The task as an agent gets it. What is the same for every unit comes first, for the sake of prompt caches. */
export function briefForAgent(assignment: Assignment, dependencyTokens: number): string {
  const { brief, subtask, task, repoView } = assignment;
  const isCode = repoView && !task.fields && !task.delivery;
  return fillTemplate(isCode ? 'prompts/code-brief.md' : 'prompts/agent-brief.md', {
    ...task,
    ...repoView,
    ownFormat: task.format?.trim(),
    mayRun: task.grants.includes('commands'),
    projectGoal: task.goal.includes(brief.project.goal) ? undefined : brief.project.goal,
    format: formatOf(task, subtask.language),
    isOneReply: isOneReply(task),
    criteria: task.acceptance.map((criterion) => describeCriterion(criterion, subtask.language)),
    background: background(assignment, dependencyTokens),
  });
}

/** The dependencies' data, why the last attempt was refused, and what a person has said. Often empty. */
export function background(assignment: Assignment, dependencyTokens: number, earlierTokens = dependencyTokens): string {
  const { brief, task, dependencies } = assignment;
  const share = Math.floor(dependencyTokens / Math.max(1, dependencies.length));
  const shown = dependencies.map(({ name, dataFile }) => {
    const whole = dependencyText(dataFile, 4 * share, planFolderOf(assignment));
    const text = headWithin(whole, share);
    return { name, dataFile, text, isCut: text.length < whole.length };
  });
  return fillTemplate('prompts/background.md', {
    ...brief.progress,
    changes: changesByHand(assignment, earlierTokens),
    round: task.round,
    sandbox: task.sandbox &&
      runsCommands(task) && { ...task.sandbox, folder: task.repo?.worktree ?? outputFolder(assignment.subtask) },
    repo: task.repo && {
      ...task.repo,
      cwd: task.cwd,
      check: describeCheck(assignment),
      isBriefed: assignment.repoView,
    },
    dependencies: dependencyTokens > 0 ? shown : [],
  }).trim();
}

/** A dependency's data, stopping soon after `limit` characters. Each source's results follow its name. */
export function dependencyText(dataFile: string, limit: number, folder: string): string {
  let text = '';
  let named: string | undefined;
  for (const { header, text: own } of readData(dataFile)) {
    if (!own) continue;
    const source = header?.source;
    const heading = source && source !== named ? `From ${promptName(source, folder)}:\n` : '';
    text += `${text ? '\n' : ''}${text && source !== named ? '\n' : ''}${heading}${own}`;
    named = source;
    if (text.length > limit) break;
  }
  return text;
}
