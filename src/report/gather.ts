import { notUtf8 } from '../board/data-lines.js';
import { isWithdrawn } from '../board/families.js';
import { tablesOf } from '../board/family-tables.js';
import { isCleared, type Project } from '../board/project.js';
import { KeyedRecords, type RecordKey } from '../board/record-key.js';
import type { Subtask } from '../board/subtask.js';
import { readTable } from '../board/table-data.js';
import { withVerdicts } from '../board/verdicts.js';
import type { SubtaskView } from '../board/view.js';
import type { TableRecord } from '../results/table.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { sizeOf } from '../system/read.js';
import type { Workspace } from '../workspace/paths.js';
import { tallyWithAliases } from './apply-aliases.js';
import { correctTables } from './apply-corrections.js';
import { lostIn } from './caveats.js';
import { unfinishedChildren } from './children.js';
import { Citations } from './citations.js';
import { familyNotices } from './family-findings.js';
import type { Findings } from './findings.js';
import { denialsIn, editedIn, gapsIn, noticesIn, skippedIn } from './gaps.js';
import { accountForUnits } from './unit-account.js';
import { verificationOf } from './verification.js';

/** Some subtasks with their views, in the same order. */
export interface Gathering {
  project?: Project;
  subtasks: Subtask[];
  views: SubtaskView[];
}

/** The data files as they were read once. A person's edits can be applied to it again, without another reading. */
export interface Reading {
  project?: Project;
  /** The records of each subtask with fields, by its name, before any edit. */
  records: Map<string, KeyedRecords>;
  /** With the corrections and the aliases as they are now. */
  findings(): Findings;
}

/** All that the data files, the corrections and the aliases say, with no model. */
export function gatherFindings(gathering: Gathering): Findings {
  return readProjectData(gathering).findings();
}

export function readProjectData(gathering: Gathering): Reading {
  const { project, ...all } = withEarlierResults(gathering);
  const subtasks = withVerdicts(all.subtasks.filter((_, index) => !isWithdrawn(all.views[index] as SubtaskView)));
  const views = all.views.filter((view) => !isWithdrawn(view));
  const language = project?.language ?? subtasks[0]?.language ?? 'en';
  const layout = project?.aggregate ?? 'rank';
  const read = subtasks.map((subtask) => readTable(subtask));
  const records = new Map<string, KeyedRecords>();
  for (const [index, subtask] of subtasks.entries())
    if (read[index]) records.set(subtask.name, new KeyedRecords(subtask, read[index].table));
  const gaps = subtasks.map((subtask, index) => [
    ...gapsIn(subtask, views[index] as SubtaskView),
    ...(project && !project.finished_at ? editedIn(subtask, project) : []),
  ]);
  const notices = [
    ...familyNotices(subtasks, views, language),
    ...denialsIn(views, language),
    ...noticesIn(views, project),
  ];
  const fixed = {
    title: project?.goal ?? (language === 'zh' ? '任务汇总' : 'Results'),
    layout,
    answer: project?.answer,
    language,
    views: gathering.views,
    children: subtasks[0] ? unfinishedChildren(subtasks[0].workspace, views) : [],
    lost: lostIn(views).map(({ name }) => name),
    skipped: subtasks.flatMap((subtask, index) => skippedIn(subtask, views[index] as SubtaskView)),
    verification: verificationOf(subtasks, language),
    units: accountForUnits(project, subtasks),
  };

  function findings(): Findings {
    const citations = (project?.citations ?? layout === 'rank') ? new Citations(language) : undefined;
    const corrected = correctTables(records, project);
    const tables = tablesOf(
      subtasks,
      subtasks.map(({ name }) => corrected.tables.get(name)),
    );
    const tally = tallyWithAliases(subtasks, project, { tables, citations });
    return {
      ...fixed,
      tables,
      gaps: subtasks.flatMap((subtask, index) => [
        ...(gaps[index] ?? []),
        ...(tally.shares[index]?.isGarbled
          ? [{ subtask: subtask.name, source: null, reason: notUtf8(subtask.files.data), state: 'failed' as const }]
          : []),
        ...(read[index]?.unreadable ?? []).map((gap) => ({ subtask: subtask.name, ...gap, state: 'failed' as const })),
      ]),
      notices: [...notices, ...corrected.notices],
      criteria: [],
      ...tally,
    };
  }
  return { project, records, findings };
}

export function recordAt(
  { project, records }: Reading,
  key: RecordKey,
): { project: Project; keyed: KeyedRecords; record: TableRecord } {
  const keyed = records.get(key.subtask);
  const record = keyed?.find(key);
  if (!project || !keyed || !record)
    throw new InputError(t`That record has changed since it was shown. Look at it again.`);
  return { project, keyed, record };
}

/** A subtask whose redo is not done stands as it did before it was sent back. */
function withEarlierResults({ project, subtasks, views }: Gathering): Gathering {
  return {
    project,
    subtasks: subtasks.map((subtask, index) => {
      const data = views[index]?.redo?.earlier;
      return data ? { ...subtask, files: { ...subtask.files, data } } : subtask;
    }),
    views: views.map((view) =>
      view.redo ? { ...view, state: 'done', gaps: [], files: { ...view.files, data: view.redo.earlier } } : view,
    ),
  };
}

export function refuseIfCleanedUp(workspace: Workspace, gathering: Required<Gathering>): void {
  const { project, subtasks } = gathering;
  if (!project.cleaned_at || subtasks.some(({ files }) => sizeOf(files.data) > 0)) return;
  if (lostIn(gathering.views).length === 0 && !isCleared(workspace, project)) return;
  const kept = project.written_output ? t` Its output is still ${project.written_output}.` : '';
  throw new InputError(
    t`The data of ${project.name} has been cleaned up.${kept} To aggregate it, restore it from the trash.`,
  );
}
