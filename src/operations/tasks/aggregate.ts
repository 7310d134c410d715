import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Spent } from '../../board/budget.js';
import { dataProblem } from '../../board/data-file.js';
import { declareEncoding } from '../../board/data-lines.js';
import { digestOfEdits } from '../../board/edit-files.js';
import { editedSources } from '../../board/edited-sources.js';
import { shortNames } from '../../board/gaps.js';
import { digestAt, stampOfData } from '../../board/last-report.js';
import { withoutWithdrawn } from '../../board/links.js';
import { findProject, laterRuns, readBoard } from '../../board/lookup.js';
import { isCleared, type Project, subtasksOf, updateProject } from '../../board/project.js';
import { spawnCommand } from '../../board/spawn-command.js';
import { hasEnded } from '../../board/state.js';
import type { Subtask } from '../../board/subtask.js';
import type { SubtaskView } from '../../board/view.js';
import { viewsOf } from '../../board/view-cache.js';
import { renderAdvice } from '../../report/advice.js';
import { answerOf } from '../../report/answer.js';
import { caveatsOf } from '../../report/caveats.js';
import { adviceOnChildren, childrenOf, isOpen } from '../../report/children.js';
import type { QuotationCount } from '../../report/citations.js';
import { codingOf } from '../../report/coding.js';
import { type CheckedCriterion, type Findings, shortfallOf } from '../../report/findings.js';
import type { ReportedGap, SkippedSource } from '../../report/gaps.js';
import { refuseIfCleanedUp } from '../../report/gather.js';
import { judge } from '../../report/judge.js';
import { keepSynthesis } from '../../report/kept-synthesis.js';
import { gatherMerged } from '../../report/merge-by-meaning.js';
import { formatProblems, outputProblems } from '../../report/output-file.js';
import { spentOn } from '../../report/project-spending.js';
import type { Reference } from '../../report/references.js';
import { renderCompletionReport } from '../../report/report.js';
import { describeRest, type RestForecast, restOf } from '../../report/rest.js';
import type { UnitFile } from '../../report/unit-account.js';
import { writeAnswer } from '../../report/write-answer.js';
import { countedFields } from '../../results/fields.js';
import type { MergedItem } from '../../results/merge.js';
import { type Counts, countsOf, plainRecord, type Table } from '../../results/table.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { sizeOf } from '../../system/read.js';
import { cleanupOffer } from '../../views/status.js';
import { commandLine, expandHome, type Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';

export interface AggregateOptions {
  project?: string;
  /** The subtasks that belong to no project. */
  handWritten?: boolean;
  out?: string;
  /** Of the lines of data files that are not UTF-8. It is noted in those files, and holds from then on. */
  encoding?: string;
  /** Overwrite a file that we did not write. */
  force?: boolean;
  /** Whether a model sums up the results. Default: as the plan says. */
  synthesis?: boolean;
  /** The caller will call `reportGiven` once it has shown the report. */
  owesReport?: boolean;
  signal?: AbortSignal;
  onNotice?(text: string): void;
}

export interface Aggregation {
  project?: string;
  output: string;
  /** The files that hold what the output's format cannot: the report, and other or longer tables. */
  beside: string[];
  /** Every subtask is done, its data is there, and the project's criteria are met. */
  complete: boolean;
  gaps: ReportedGap[];
  spent: Spent;
  /** After a sample. */
  rest?: RestForecast;
  notices: Findings['notices'];
  /** With no `source`, the whole subtask was skipped. */
  skipped: ({ subtask: string; source: string | null } & Omit<SkippedSource, 'name' | 'source'>)[];
  /** The projects that its subagents asked for, and that are unfinished. */
  unfinished_children: string[];
  /** `waiting`: on a person, to approve the plan or to see to a subtask or a gap. `unmet`: the work is over, and its criteria do not hold. */
  outcome: 'written' | 'waiting' | 'unmet';
  items: MergedItem[];
  /** By subtask, the records of those with fields. */
  tables: Record<string, Record<string, unknown>[]>;
  counts: Counts[];
  /** For a project with a repository. */
  coding?: Findings['coding'];
  merges?: Findings['merges'];
  verification?: Findings['verification'];
  /** The files that `write_to` produced. */
  files: UnitFile[];
  /** Units that were taken from earlier runs. */
  reused: number;
  references: Reference[];
  quotations?: QuotationCount;
  criteria: CheckedCriterion[];
  synthesis?: string;
  views: SubtaskView[];
  /** The completion report, and what waits on a person. */
  report: string;
}

/** Merges the data files into the output. It reads each status once, and opens no task file. */
export async function aggregate(
  workspace: Workspace,
  options: AggregateOptions,
  /** From a supervisor that has just ended, which spares reading the journals again. */
  known: SubtaskView[] = [],
): Promise<Aggregation> {
  const { project, subtasks } = choose(workspace, options);
  const wanted = outputPath(options.out) ?? project?.output ?? join(workspace.outputs, 'board.md');
  const [unwritable] = formatProblems(wanted);
  if (unwritable) throw new InputError(t`${unwritable} Name another file with --out.`);
  const views = subtasks.every(({ id }, index) => known[index]?.id === id) ? known : viewsOf(subtasks, project);
  const { encoding } = options;
  if (encoding) for (const { files } of subtasks) if (!dataProblem(files.data)) declareEncoding(files.data, encoding);
  // Measured before reading, so that data appended meanwhile is not recorded as aggregated.
  const sizes = subtasks
    .filter(({ files }) => !dataProblem(files.data))
    .map(({ id, files }) => [id, sizeOf(files.data)] as const)
    .filter(([, size]) => size > 0);
  const stamp = stampOfData(subtasks);
  if (project) refuseIfCleanedUp(workspace, { project, subtasks, views });

  const stale = project && staleOutput(workspace, { project, views }, wanted);
  const corrections = digestOfEdits(workspace, project?.name ?? '', 'corrections');
  const findings = await gatherMerged(workspace, { project, subtasks, views }, options);
  const edits = { corrections, aliases: digestOfEdits(workspace, project?.name ?? '', 'aliases') };
  const { language, layout, citations, children = [] } = findings;
  const counted = findings.shares.map(({ subtask }) => subtask);
  findings.coding = project && (await codingOf(workspace, project, { subtasks: counted, views: findings.views }));
  await judge(workspace, { project, findings }, options);

  // Data that is in no output file must not be recorded as aggregated, or a clean-up would not warn about it.
  const leftOut = new Set(project?.subtasks.filter((task) => layout === 'none' && !task.write_to).map(({ id }) => id));
  const answer = answerOf(findings);
  const later = project ? laterRuns(workspace, project) : [];
  if (later.length > 0) options.onNotice?.(fillTemplate(`${language}/later-run.md`, { latest: later.at(-1) }));
  // A finished project stands for its sources as they were then.
  const edited =
    project?.finished_at && later.length === 0
      ? withoutWithdrawn(subtasks).flatMap((subtask) => editedSources(subtask, project))
      : [];
  if (project && edited.length > 0) {
    const names = shortNames([...new Set(edited.map(({ location }) => location))]);
    options.onNotice?.(
      fillTemplate(`${language}/notice.md`, { kind: 'edited', names, command: spawnCommand(workspace, project.name) }),
    );
  }
  const written = await writeAnswer(workspace, answer, {
    file: wanted,
    onNotice: options.onNotice,
    force: options.force,
    project: project?.name,
    laterRuns: later,
    data: Object.fromEntries(sizes.filter(([id]) => !leftOut.has(id))),
  });
  const { output, beside } = written;
  if (project && stale && ![output, ...beside].includes(stale)) {
    const command = commandLine(workspace, 'tasks', 'aggregate', project.name, '--out', stale);
    options.onNotice?.(fillTemplate(`${language}/notice.md`, { kind: 'stale', file: stale, command }));
  }
  const standing = findings.coding?.merged;
  const isUnmerged = standing?.is_owed;
  const isOver =
    !isUnmerged &&
    views.every(({ state }) => hasEnded(state)) &&
    !children.some(isOpen) &&
    !findings.gaps.some(({ state }) => state === 'edited');
  const { complete, unmet, skipped, skippedSubtasks } = shortfallOf(findings);
  if (project) {
    const digest = isOver ? digestAt(stamp, subtasks) : undefined;
    const synthesis = keepSynthesis(workspace, project, findings);
    await updateProject(workspace, project.name, (stored) => {
      stored.written_output = output;
      stored.last_report = {
        unmet,
        gaps: findings.gaps.length,
        no_synthesis: findings.noSynthesis,
        stamp,
        digest,
        edits,
        synthesis,
      };
      stored.owes_report = options.owesReport;
      // Subtasks may have been added meanwhile.
      if (isOver && stored.subtasks.length === views.length) stored.finished_at ??= new Date().toISOString();
    });
  }
  const spent = spentOn(workspace, { project, views });
  const rest = restOf(project, views, spent);
  const cleanup = cleanupOffer(workspace, { project, views });
  const withBranches = childrenOf(workspace, views).flatMap((child) => (child.hasRepo ? child.project : []));
  const merge = [...(project && isMergeDue(findings) ? [project.name] : []), ...withBranches]
    .map((name) => commandLine(workspace, 'tasks', 'merge', name))
    .join(' && ');
  const command = project && !project.approved_at && !isOver && spawnCommand(workspace, project.name);
  const advice = [
    describeRest(rest, language),
    renderAdvice(workspace, views, language),
    ...adviceOnChildren(workspace, children, language),
    isUnmerged &&
      views.every(({ state }) => hasEnded(state)) &&
      fillTemplate(`${language}/merge-standing.md`, { merge: standing, isOwed: true }).trim(),
    command && fillTemplate(`${language}/notice.md`, { kind: 'next', command }),
  ].filter(Boolean);
  return {
    project: project?.name,
    output,
    beside,
    complete,
    gaps: findings.gaps,
    notices: findings.notices,
    skipped: [
      ...skippedSubtasks.map((subtask) => ({ subtask, source: null })),
      ...skipped.map(({ name, ...rest }) => ({ subtask: name, ...rest })),
    ],
    unfinished_children: children.map(({ project }) => project),
    outcome: advice.length + findings.gaps.length > 0 ? 'waiting' : isOver && unmet.length > 0 ? 'unmet' : 'written',
    items:
      layout === 'none'
        ? []
        : project?.split && findings.items.length === 0
          ? itemsOf(findings.tables)
          : findings.items,
    tables: Object.fromEntries(
      findings.tables.map((table) => [table.name, table.records.map((record) => plainRecord(table, record))]),
    ),
    counts: findings.tables.flatMap(countsOf),
    coding: findings.coding,
    merges: findings.merges,
    verification: findings.verification,
    files: findings.units.files,
    reused: findings.units.reused,
    references: citations?.references ?? [],
    quotations: citations?.quotations,
    criteria: findings.criteria,
    synthesis: findings.synthesis?.text,
    spent,
    rest,
    views,
    report: [renderCompletionReport(answer, { ...written, spent, merge, cleanup }), ...advice].join('\n\n'),
  };
}

/** The last output, if the results have changed since and this one goes to another file. */
function staleOutput(
  workspace: Workspace,
  { project, views }: { project: Project; views: SubtaskView[] },
  wanted: string,
): string | undefined {
  const file = project.written_output;
  if (!file || file === wanted || !existsSync(file)) return undefined;
  return caveatsOf(workspace, { project, views }, project.language).isOutdated ? file : undefined;
}

function isMergeDue({ coding }: Findings): boolean {
  if (!coding || coding.merged.state === 'done') return false;
  return coding.merged.is_owed || coding.subtasks.some(({ outcome }) => outcome === 'changed');
}

/** A program that gives a goal in words and reads `items` gets the values of each table's main field. */
function itemsOf(tables: Table[]): MergedItem[] {
  const items = new Map<string, MergedItem>();
  for (const table of tables) {
    const count_by = [...countedFields(table), ...Object.keys(table.fields)].slice(0, 1);
    for (const { value, count } of countsOf({ ...table, count_by })[0]?.values ?? []) {
      if (value === null || count === 0) continue;
      const name = String(value);
      const { count: before = 0, sources = [] } = items.get(name) ?? {};
      items.set(name, {
        name,
        count: before + count,
        score: before + count,
        sources: [...sources, table.name],
        notes: [],
      });
    }
  }
  return [...items.values()].sort((a, b) => b.count - a.count);
}

export async function reportGiven(workspace: Workspace, project: string): Promise<void> {
  await updateProject(workspace, project, (stored) => {
    stored.owes_report = undefined;
  });
}

/** Resolves the path, and throws if it cannot be used. */
export function outputPath(out: string | undefined): string | undefined {
  if (out === undefined) return undefined;
  const file = resolve(expandHome(out));
  const [problem] = [...outputProblems(file), ...formatProblems(file)];
  if (problem) throw new InputError(t`--out: ${problem}`);
  return file;
}

function choose(workspace: Workspace, options: AggregateOptions): { project?: Project; subtasks: Subtask[] } {
  if (options.project === undefined) {
    const { projects, subtasks, problems } = readBoard(workspace);
    const handWritten = subtasks.filter((subtask) => !subtask.project);
    const isAlone = problems.length === 0 && projects.every((project) => isCleared(workspace, project));
    if (handWritten.length > 0 && (options.handWritten || isAlone)) return { subtasks: handWritten };
    if (options.handWritten) throw new InputError(t`${workspace.tasks} has no hand-written subtasks.`);
  } else if (options.handWritten) {
    throw new InputError(t`--hand-written takes the place of a project. Give one of them.`);
  }
  const project = findProject(workspace, options.project);
  return { project, subtasks: subtasksOf(workspace, project) };
}
