import { describeFlag, describeStranded } from '../board/checked-changes.js';
import { markOf } from '../board/state.js';
import type { FileStat } from '../journal/change-records.js';
import { fewNames } from '../repo/check.js';
import { inertPassages } from '../results/inert.js';
import { clip, type Language, oneLine } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import type { Coding, SubtaskChange } from './coding.js';
import { type Findings, textsOf } from './findings.js';
import { inert, literal } from './table.js';

const SUBTASKS_SHOWN = 12;
const LINES_SHOWN = 5;

export function describeFile({ path, moved_from, added, removed, is_binary }: FileStat): string {
  const name = oneLine(moved_from ? `${moved_from} → ${path}` : path);
  return is_binary || added + removed === 0 ? name : `${name} +${added} −${removed}`;
}

/** `most` bounds each list. */
function wordsOf(change: SubtaskChange, language: Language, most: number) {
  const few = (lines: string[], all = lines.length): string[] => [
    ...lines.slice(0, most),
    ...(all > Math.min(most, lines.length) ? [`… +${all - Math.min(most, lines.length)}`] : []),
  ];
  return {
    ...change,
    mark: markOf(change.state, language),
    files: few(change.files.map(describeFile), change.total?.files),
    flags: few(change.flags.map((flag) => describeFlag(flag, language))),
    stranded: few(change.stranded.map((one) => describeStranded(one, language))),
  };
}

const oldFailuresOf = ({ old_failures }: Coding) =>
  old_failures.map(({ command, names }) => ({ command, names: fewNames(names) }));

/** For the completion report. Of many subtasks, those with something to look at come first. */
export function summariseCoding(coding: Coding, language: Language): string {
  const isNotable = ({ flags, stranded }: SubtaskChange): number => Number(flags.length + stranded.length > 0);
  const { subtasks } = coding;
  const ordered =
    subtasks.length > SUBTASKS_SHOWN ? subtasks.toSorted((a, b) => isNotable(b) - isNotable(a)) : subtasks;
  const rest = ordered.slice(SUBTASKS_SHOWN);
  return fillTemplate(`${language}/coding-summary.md`, {
    ...coding,
    subtasks: ordered.slice(0, SUBTASKS_SHOWN).map((change) => ({
      ...wordsOf(change, language, LINES_SHOWN),
      summary: coding.is_change && clip(oneLine(change.summary.replace(/^[-*] /gm, '').replaceAll('\n', ' ¦ ')), 300),
    })),
    more: rest.length,
    moreNotable: rest.filter(isNotable).length,
    old_failures: oldFailuresOf(coding),
    inert: (text: string) => clip(oneLine(text), 330),
  });
}

/** For the output file. Where the work is a change, each subtask's data follows its figures, as its own account. */
export function* codingBlocks(findings: Findings): Generator<string> {
  const { coding, language } = findings;
  if (!coding) return;
  const fill = (fields: object): string =>
    `\n${fillTemplate(`${language}/coding.md`, { ...fields, inert, literal })}\n`;
  yield fill({ ...coding, old_failures: oldFailuresOf(coding) });
  const shares = new Map(findings.shares.map((share) => [share.subtask.id, share]));
  for (const change of coding.subtasks) {
    const share = shares.get(change.id);
    const hasAccount =
      coding.is_change &&
      findings.layout !== 'none' &&
      (share?.hasProse || share?.mentions) &&
      !share.subtask.plan?.fields;
    yield fill({ subtask: wordsOf(change, language, Number.POSITIVE_INFINITY), hasAccount });
    if (!hasAccount) continue;
    yield '\n';
    yield* inertPassages(textsOf(findings, share));
  }
}
