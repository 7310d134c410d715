import { describeSpent } from '../board/amounts.js';
import type { Spent } from '../board/budget.js';
import { clip, oneLine } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import type { Answer } from './answer.js';
import { marksIn } from './cells.js';
import { summariseCoding } from './coding-text.js';
import { isRanked, shortfallOf } from './findings.js';
import { glimpseOf } from './glimpse.js';
import { describeAccount, placeOf } from './unit-account.js';
import { describeVerification } from './verification.js';
import { figure } from './words.js';
import type { WrittenAnswer } from './write-answer.js';

const TOP_ITEMS = 5;
const ENTRIES_SHOWN = 12;

/** The few lines that the main agent reads. `cleanup` is the command to offer, if one is due. */
export function renderCompletionReport(
  findings: Answer,
  outcome: WrittenAnswer & { spent: Spent; cleanup?: string; merge?: string },
): string {
  const { language, items, verification, coding } = findings;
  const commands = coding?.subtasks.flatMap(({ name, checks }) => checks.map(({ command }) => ({ name, command })));
  // A subtask's commands are shown with its change.
  const criteria = findings.criteria.filter(
    ({ subtask, criterion }) => !commands?.some(({ name, command }) => name === subtask && criterion.includes(command)),
  );
  const shares = findings.shares.filter(({ subtask }) => !subtask.plan?.verify);
  const shown = criteria.filter(({ subtask }, index) => subtask === undefined || index < ENTRIES_SHOWN);
  const sources = sourcesOf(findings);
  const isTable = findings.opening === 'table' || findings.opening === 'counts';
  const answering = findings.sheets.filter(({ name }) => !findings.families.finders.has(name));
  const sheets = answering.length === 0 && isTable ? findings.sheets : answering;
  const records = sheets.reduce((sum, sheet) => sum + sheet.records.length, 0);
  return fillTemplate(`${language}/completion.md`, {
    ...shortfallOf(findings),
    ...outcome,
    ...marksIn(findings.sheets),
    notices: findings.notices.filter(({ about }) => !about).length,
    endings: findings.notices.filter(({ about }) => about).slice(0, ENTRIES_SHOWN),
    coding: coding && summariseCoding(coding, language),
    hasResults: !coding?.is_change || sheets.length > 0 || findings.units.files.length > 0,
    glimpse: glimpseOf(findings),
    records: sheets.length > 0 && figure(records),
    shares: sources.slice(0, ENTRIES_SHOWN),
    moreShares: Math.max(0, sources.length - ENTRIES_SHOWN),
    isRanked: isRanked(findings),
    itemCount: items.length,
    mentionCount: shares.reduce((sum, share) => sum + share.mentions, 0),
    textCount: shares.filter((share) => share.hasProse || share.mentions).length,
    top: items.slice(0, TOP_ITEMS).map(({ name, count, score }) => ({
      name: clip(oneLine(name), 40),
      count,
      score: score !== count && score.toLocaleString('en-US'),
    })),
    references: findings.citations?.references.length,
    quotations: findings.citations?.quotations,
    verdicts: verification && describeVerification(verification, language),
    flags: findings.synthesis?.flags,
    files: findings.units.files.length,
    place: placeOf(findings.units.files.map(({ file }) => file)),
    account: describeAccount(findings.units, language),
    criteria: shown,
    moreCriteria: criteria.length - shown.length,
    inert: (text: string) => clip(oneLine(text), 200),
    spent: describeSpent(outcome.spent, language),
  });
}

type Source = { name: string; mentions: number; hasProse: boolean; members?: number };

/** The subtasks that hold data, with a large family as one. */
function sourcesOf({ shares, families }: Answer): Source[] {
  const sources = new Map<string, Source>();
  for (const { subtask, mentions, hasProse } of shares.filter(({ subtask }) => !subtask.plan?.rule)) {
    const family = families.folded.get(subtask.name);
    const before = sources.get(family ?? subtask.id);
    sources.set(family ?? subtask.id, {
      name: family ?? subtask.name,
      mentions: mentions + (before?.mentions ?? 0),
      hasProse: hasProse || Boolean(before?.hasProse),
      members: family === undefined ? undefined : (before?.members ?? 0) + 1,
    });
  }
  return [...sources.values()];
}
