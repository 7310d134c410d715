import { dirname, extname, join } from 'node:path';
import { describeSpent } from '../../board/amounts.js';
import { addSpent, capped } from '../../board/budget.js';
import { familyName } from '../../board/links.js';
import type { Project } from '../../board/project.js';
import { hasModel, noModel } from '../../models/connect.js';
import { removeSlots } from '../../models/slots.js';
import { inFewWords } from '../../planner/few-words.js';
import { isSilence, sentencesOf } from '../../report/claims.js';
import { hasData, type Synthesis } from '../../report/findings.js';
import { numbersCited } from '../../report/marks.js';
import { spentOn } from '../../report/project-spending.js';
import type { Reference } from '../../report/references.js';
import { reportModel } from '../../report/report-model.js';
import { synthesise } from '../../report/synthesis.js';
import { markdownTable } from '../../report/table.js';
import { WORDS, withPlace } from '../../report/words.js';
import { cellText } from '../../results/table.js';
import { isUrl } from '../../sources/source.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { redact } from '../../system/secrets.js';
import { clip, oneLine } from '../../system/text.js';
import { commandLine, type Workspace } from '../../workspace/paths.js';
import { loadSettings } from '../../workspace/settings.js';
import { fillTemplate } from '../../workspace/templates.js';
import { readResults } from './results.js';

const MAX_QUESTION_LENGTH = 2000;
const SOURCES_NAMED = 10;

export interface FollowUp {
  project: string;
  answer: string;
  /** False if the results lack what the question needs. `next` then says what run would have it. */
  answered: boolean;
  next?: string;
  complete: boolean;
  /** Those that the answer cites. */
  references: Reference[];
  queries: NonNullable<Synthesis['queries']>;
  /** How many claims, quotations and numbers of the answer are flagged. */
  flags: number;
  /** All of the above, for a person or a model. */
  report: string;
}

/** Answers a question from a project's results. It reads no source, and its calls go on the project's account. */
export async function followUp(
  workspace: Workspace,
  options: { project?: string; question: string; signal?: AbortSignal; onNotice?(text: string): void },
): Promise<FollowUp> {
  const { signal, onNotice } = options;
  const question = options.question.trim();
  if (!question || question.length > MAX_QUESTION_LENGTH)
    throw new InputError(t`Give a question of 1 to ${MAX_QUESTION_LENGTH} characters.`);
  const { project, findings, complete, warning } = readResults(workspace, options.project);
  const status = commandLine(workspace, 'tasks', 'status', project.name);
  if (!hasData(findings)) throw new InputError(t`${project.name} has no results to answer from. See: ${status}`);
  if (!hasModel(loadSettings(workspace)))
    throw new InputError(t`${noModel()} With none, use: ${commandLine(workspace, 'tasks', 'query', project.name)}`);

  const before = spentOn(workspace, { project, views: findings.views });
  // A plan that leaves its data out of the output still has the data.
  const whole = { ...findings, layout: findings.layout === 'none' ? 'concat' : findings.layout } as const;
  const answer = await synthesise(whole, {
    model: reportModel(workspace, project, onNotice),
    question,
    tokens: (project.budget.tokens ?? Number.POSITIVE_INFINITY) - capped(before, 'tokens'),
    signal,
    onNotice,
  }).finally(() => removeSlots(workspace, project.name));
  const after = spentOn(workspace, { project, views: findings.views });

  const { text, queries = [], flags = 0, unread } = answer;
  const cited = new Set(numbersCited(text));
  const references = findings.citations?.references.filter(({ number }) => cited.has(number)) ?? [];
  // A model may say that the data is silent, and go on from memory.
  const isBacked = references.length + queries.length > 0;
  const answered = !answer.missing && !sentencesOf(text)[isBacked ? 'every' : 'some'](isSilence);
  // A small model may give a sentence on what the data lacks, where the name of a fact was asked for.
  const missing = clip(oneLine(answer.missing && answer.missing.length <= 60 ? answer.missing : question), 200);
  const read = findings.citations?.references.map(({ source }) => source) ?? [];
  const next = answered ? undefined : runFor(workspace, project, { question, missing, read });
  const spent = addSpent({ ...after }, before, -1);
  const report = fillTemplate(`${project.language}/followup.md`, {
    text,
    next,
    warning,
    unread,
    references: references.map((one) => ({ ...one, source: withPlace(one.source, one, WORDS[findings.language]) })),
    queries: queries.map((one) => ({
      ...one,
      table: markdownTable(
        one.columns,
        one.rows.map((row) => row.map((cell) => clip(cellText(cell), 200))),
        oneLine,
      ),
    })),
    spent: describeSpent(spent, project.language),
  })
    .replace(/\n{3,}/g, '\n\n')
    .trim();
  return {
    project: project.name,
    answer: text || (next ?? ''),
    answered,
    next,
    complete,
    references,
    queries,
    flags,
    report,
  };
}

/** The field to add to the plan, where there are fields, and a command that reads the sources for the question. */
function runFor(
  workspace: Workspace,
  project: Project,
  asked: { question: string; missing: string; read: string[] },
): string {
  const goal = oneLine(`${project.goal.replace(/(?<![.!?。！？])$/, '.')} ${asked.question}`);
  const sources = sourceWords(project, asked.read).flatMap((source) => ['--source', source]);
  const fact = asked.missing.toLowerCase().replace(/ (?:of|for|in) (?:each|every) .*/, '');
  const words = fact.match(/[\p{L}\d]{4,20}|\p{sc=Han}+/gu) ?? ['answer'];
  // The goal's own words say what the whole job is about, and not what this field adds.
  const fresh = words.filter((word) => !project.goal.toLowerCase().includes(word));
  // Whoever gave a goal in words has no plan to add a field to.
  const subtask = project.split
    ? undefined
    : project.subtasks.find(({ fields, sources }) => fields && sources.length > 0);
  const head = project.subtasks.find(({ id }) => id === subtask?.family?.head);
  return fillTemplate(`${project.language}/followup-next.md`, {
    missing: asked.missing,
    subtask: head ? familyName(head) : subtask?.name,
    keepsValues: subtask?.records !== 'many',
    field: `${(fresh.length > 0 ? fresh : words).slice(-2).join('_')}: { description: ${JSON.stringify(asked.missing)} }`,
    command: commandLine(workspace, 'tasks', 'run', goal, ...sources),
  });
}

/** The plan's sources, or else those that its programs read. Many files of one kind in one folder become a glob. */
function sourceWords({ subtasks }: Project, read: string[]): string[] {
  const planned = subtasks.flatMap(({ sources }) => sources.map(({ location }) => redact(location)));
  const all = inFewWords([...new Set(planned.length > 0 ? planned : read)]);
  if (all.length <= SOURCES_NAMED) return all;
  const globs = new Set(all.map((one) => (isUrl(one) ? one : join(dirname(one), `*${extname(one)}`))));
  return globs.size <= SOURCES_NAMED ? [...globs] : ['SOURCES'];
}
