import { relative, resolve } from 'node:path';
import { allowedFlags, asksForChange, mustChange } from '../board/asked-for.js';
import { type CheckedChange, checkedChanges, describeFlag, describeStranded } from '../board/checked-changes.js';
import { dataText } from '../board/data-file.js';
import { type Claim, journalOf } from '../board/events.js';
import { findProject } from '../board/lookup.js';
import type { Progress } from '../board/progress.js';
import { projectJournal } from '../board/project.js';
import { commandsIn, type PlannedSubtask } from '../board/subtask.js';
import type { Flag, Stranded } from '../journal/change-records.js';
import { forgivenOn } from '../repo/check.js';
import { diffstat, totalOf } from '../repo/diffstat.js';
import { findFlags, findFlagsOfMending } from '../repo/flags/find-flags.js';
import type { Placement } from '../repo/placement.js';
import { prepareWorktree } from '../repo/prepare.js';
import { stageWork } from '../repo/stage.js';
import { strandedIn } from '../repo/stranded.js';
import type { Worktree } from '../repo/worktree.js';
import { resultText } from '../results/items.js';
import { isRecord, parseJson } from '../system/documents.js';
import { Fault, InputError } from '../system/errors.js';
import { joinNames, joinSentences } from '../system/joining.js';
import { t } from '../system/language.js';
import { isWithin } from '../system/real-paths.js';
import { redact } from '../system/secrets.js';
import { clip, oneLine } from '../system/text.js';
import type { CheckResult } from './verdict.js';

const SUBJECT_LENGTH = 72;
const SUMMARY_LENGTH = 600;
const ENTRIES_KEPT = 200;
const FLAGS_SHOWN = 10;
/** The files in an agent program's activity, such as "Write dist/a.js". */
const WRITING = /(?<=^(?:write|[a-z]*edit) )\S+|(?<=^apply_patch ).+/i;

export interface Done {
  subtask: PlannedSubtask;
  claim: Claim;
  progress: Pick<Progress, 'redo' | 'requests' | 'builtOn'>;
}

/** Checks a `done` in its worktree, and commits the work if it holds. The commit comes before the verdict, so dependants find it. */
export async function commitIfAccepted(
  done: Done,
  placement: Placement,
  check: (diff: () => Promise<string>) => Promise<CheckResult>,
): Promise<CheckResult> {
  const undecided = (message: string): CheckResult => ({
    outcome: 'undecided',
    failure: { kind: 'permanent', message },
  });
  try {
    const tree = await prepareWorktree(done.subtask.workspace, placement);
    if (typeof tree === 'string') return undecided(tree);
    const claimed = claimedFiles(done, tree);
    if (claimed.length > 0) tree.note({ claimed });
    await stageWork(tree);
    const lack = await lackOfChange(done, tree);
    if (lack) return { outcome: 'refused', reason: lack };
    const diff = (): Promise<string> => tree.git.run(['diff-index', '--cached', '--patch', '-M', tree.origin]);
    const result = await tree.aside(() => check(diff));
    return result.outcome === 'accepted' ? await commitUnlessFlagged(done, tree) : result;
  } catch (error) {
    if (!(error instanceof Fault || error instanceof InputError)) throw error;
    return undecided(t`Its work could not be committed. ${error.message}`);
  }
}

/** Why the staged work is too little to be done. */
async function lackOfChange(done: Done, tree: Worktree): Promise<string | undefined> {
  const { plan } = done.subtask;
  const { redo, requests, builtOn } = done.progress;
  const earlier = redo && builtOn?.commit;
  const isSame = (commit: string): Promise<boolean> =>
    tree.git.succeeds(['diff-index', '--cached', '--quiet', '--ignore-submodules=none', commit, '--']);
  if (!(await isSame(earlier || tree.origin))) return undefined;
  const isRedoOfChange =
    earlier && (asksForChange(requests?.at(-1) ?? '') || (plan.changes !== 'optional' && !(await isSame(tree.origin))));
  const isOptional = !isRedoOfChange && !mustChange(plan);
  if (isOptional && !tree.placement.mends) return undefined;
  const stranded = (await leftBehind(tree)).map((one) => describeStranded(one, 'en'));
  // A mender's checks would pass on what the merged branch will never have.
  if (isOptional && stranded.length === 0) return undefined;
  const said = summaryOf(done);
  return joinSentences(
    [
      earlier
        ? t`A change was requested, and no file has changed since.`
        : t`The goal asks for a change, and no file has changed.`,
      said && t`The subagent said: "${oneLine(said)}"`,
      stranded.length > 0 && t`Git does not carry ${clip(joinNames(stranded), 400)}.`,
      t`Make the change, or return blocked and say what stands in the way.`,
    ].flatMap((sentence) => sentence || []),
  );
}

async function commitUnlessFlagged(done: Done, tree: Worktree): Promise<CheckResult> {
  const { subtask } = done;
  const { plan } = subtask;
  // A check may have rewritten files of the work, as a formatter does.
  await stageWork(tree);
  const [from, to] = [tree.origin, await tree.git.run(['write-tree'])];
  const files = await diffstat(tree.git, from, to);
  const flags = files.length > 0 ? await flagsOf(done, tree, to) : [];
  const open = flags.filter(({ allowed_by }) => !allowed_by);
  const purpose = (done.progress.redo && done.progress.requests?.at(-1)) || plan.goal;
  const subject = oneLine(`${plan.name}: ${purpose}`);
  if (open.length === 0)
    await tree.commit(subject.length > SUBJECT_LENGTH ? `${clip(subject, SUBJECT_LENGTH)}\n\n${purpose}` : subject);
  const change: CheckedChange = {
    type: 'change_checked',
    from,
    commit: open.length === 0 ? await tree.head() : undefined,
    total: totalOf(files),
    files: files.slice(0, ENTRIES_KEPT),
    forgiven:
      tree.placement.check && forgivenOn(projectJournal(subtask.workspace, subtask.project), tree.placement.branch),
    flags,
    stranded: (await leftBehind(tree)).slice(0, ENTRIES_KEPT),
    summary: summaryOf(done),
  };
  journalOf(subtask).append(change);
  if (open.length === 0) return { outcome: 'accepted' };
  const lines = open.slice(0, FLAGS_SHOWN).map((flag) => `🚩 ${clip(describeFlag(flag, subtask.language), 330)}`);
  const more = open.length > FLAGS_SHOWN ? [`🚩 … +${open.length - FLAGS_SHOWN}`] : [];
  return { outcome: 'flagged', reason: [FLAGGED[subtask.language], ...lines, ...more].join('\n') };
}

const FLAGGED = {
  en: 'Its checks pass, but it has changed what they test, which the goal does not ask for.',
  zh: '检查已通过，但它改动了测试或检查本身，而目标没有这样要求。',
};

async function flagsOf({ subtask, progress }: Done, tree: Worktree, to: string): Promise<Flag[]> {
  const { workspace, project, plan } = subtask;
  const { check, folder, mends, after } = tree.placement;
  const whole = findProject(workspace, project);
  const ofPlan = whole.repo?.checks ?? [];
  // A model that split the user's goal cannot allow more than that goal does.
  const goal = whole.split && !plan.added ? whole.goal : plan.goal;
  const commands = [...commandsIn(plan.acceptance), ...(check ? [check] : []), ...ofPlan].map((argv) => argv.join(' '));
  const checks = { commands, folder, goal };
  const flags = mends?.files.length
    ? await findFlagsOfMending(tree.git, { commit: tree.origin, sides: after, files: mends.files }, to, checks)
    : await findFlags(tree.git, tree.origin, to, checks);
  if (flags.length === 0) return flags;
  const [allowed, { accepted }] = [allowedFlags({ ...plan, goal }, progress.requests), checkedChanges(subtask)];
  return flags.map((flag) => ({
    ...flag,
    allowed_by: allowed.has(flag.kind) ? 'goal' : accepted.has(flag.key) ? 'person' : undefined,
  }));
}

/** The work is staged, so a folder that is still untracked is one that git refused. */
async function leftBehind(tree: Worktree): Promise<Stranded[]> {
  const untracked = (await tree.uncommittedWork()).filter((path) => path.endsWith('/'));
  return [...untracked.map((name): Stranded => ({ kind: 'uncommitted', name })), ...(await strandedIn(tree))];
}

/** A program that is run again may add the same lines again. */
function summaryOf({ subtask, claim }: Done): string {
  const lines = new Set(
    resultText(dataText(subtask.files.data, 8 * SUMMARY_LENGTH))
      .split('\n')
      .map(oneLine),
  );
  return clip(redact([...lines].filter(Boolean).join('\n') || claim.next), SUMMARY_LENGTH);
}

/** What its return tag names or its file tools wrote is work, even in a folder that builds write too. */
function claimedFiles({ subtask, claim }: Done, { top }: Worktree): string[] {
  const names = [...claim.files];
  for (const { calls } of journalOf(subtask).readNewOf('agent_turn')) {
    for (const call of calls.filter(({ name }) => /^(write|edit|move)_file$/.test(name))) {
      const args = parseJson(call.arguments);
      if (isRecord(args)) names.push(String(args.to ?? args.path));
    }
  }
  for (const { text } of journalOf(subtask).readNewOf('activity'))
    names.push(...(WRITING.exec(text ?? '')?.[0].split(' ') ?? []));
  const files = names.map((name) => resolve(subtask.plan.cwd, name)).filter((file) => isWithin(top, file));
  return [...new Set(files.map((file) => relative(top, file)))];
}
