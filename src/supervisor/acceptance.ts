import type { Budget, Spent } from '../board/budget.js';
import { confinementOf } from '../board/confinement.js';
import { dataText, readData } from '../board/data-file.js';
import type { Claim } from '../board/events.js';
import type { Progress } from '../board/progress.js';
import { projectJournal } from '../board/project.js';
import { checkOf } from '../board/repo-check.js';
import { missingProof } from '../board/return-tag.js';
import { type Criterion, commandsIn, outputFolder, type PlannedSubtask } from '../board/subtask.js';
import { readTable } from '../board/table-data.js';
import { missingFiles } from '../board/view.js';
import { connectModel, noModel } from '../models/connect.js';
import { Outage } from '../models/gate/outcomes.js';
import { managed } from '../models/managed.js';
import type { Slots } from '../models/slots.js';
import { fewNames } from '../repo/check.js';
import { type CommandFailure, OUTPUT_TOKENS } from '../repo/commands.js';
import { withoutGitRedirects } from '../repo/environment.js';
import { excerptOf } from '../repo/excerpt.js';
import { failuresIn } from '../repo/failures.js';
import { tally } from '../report/tally.js';
import { PASS_MARK, scoreWithModel } from '../review/reviewer.js';
import { runConfined } from '../sandbox/confine.js';
import { NoSandbox } from '../sandbox/no-sandbox.js';
import { Account } from '../subagent/account.js';
import { gateFor } from '../subagent/hop-model.js';
import { charge } from '../subagent/meter.js';
import { Fault, Suspension } from '../system/errors.js';
import { joinNames, joinSentences } from '../system/joining.js';
import { t } from '../system/language.js';
import { redact } from '../system/secrets.js';
import { oneLine } from '../system/text.js';
import { shellWords } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import { commitIfAccepted } from './commit-work.js';
import { unlessPassedBefore } from './earlier-reviews.js';
import { leftToMend } from './mending/outcome.js';
import type { CheckResult } from './verdict.js';

const OUTPUT_IN_REASON = 600;

export interface CheckContext {
  subtask: PlannedSubtask;
  settings: Settings;
  /** The project's caps. */
  budget: Budget;
  /** By the subtask. */
  spent: Spent;
  /** The project's model slots, which the reviewer shares with the subagents. */
  slots: Slots;
  signal: AbortSignal;
  /** What the subtask changed in its repository. */
  diff?(): Promise<string>;
  /** Gathers what the failed commands printed, where a reason has no room for it. */
  outputs?: string[];
  /** The subtasks whose data is judged, if not its own. */
  judged?: PlannedSubtask[];
}

/** Checks a `done` claim and, if it passes, commits any work on a repository. */
export async function checkDone(claim: Claim, progress: Progress, context: CheckContext): Promise<CheckResult> {
  const { subtask } = context;
  if (!subtask.plan.repo) return checkClaim(claim, context).catch(unchecked);
  const outputs: string[] = [];
  const result = await commitIfAccepted({ subtask, claim, progress }, subtask.plan.repo, (diff) =>
    checkClaim(claim, { ...context, diff, outputs }).catch(unchecked),
  );
  return result.outcome === 'refused' ? { ...result, output: outputs[0] } : result;
}

/** The claim is kept, and checked again after a retry. */
function unchecked(error: unknown): CheckResult {
  if (!(error instanceof NoSandbox)) throw error;
  return {
    outcome: 'undecided',
    failure: { kind: 'permanent', message: t`It could not be checked. ${error.message}` },
  };
}

/** Checks the files, the proof and the exact criteria before those that cost a model call. */
async function checkClaim(claim: Claim, context: CheckContext): Promise<CheckResult> {
  const { subtask } = context;
  const unmended = await leftToMend(subtask, context.signal);
  if (typeof unmended === 'string') return { outcome: 'refused', reason: unmended };
  if (unmended) return { outcome: 'refused', reason: describeFailure(unmended.argv, unmended, context) };
  const problems = missingFiles(subtask, claim).map((file) => t`${file} was named as written and does not exist.`);
  const lacking = subtask.plan.delivery ? missingProof(oneLine(claim.proof ?? '')) : [];
  if (lacking.length > 0) problems.push(t`The proof of delivery lacks ${joinNames(lacking)}.`);
  // A skill's records were checked as they came, and a person's slip in one is no reason to pay for all again.
  const [unreadable] = (subtask.plan.command && readTable(subtask)?.unreadable) || [];
  if (unreadable) problems.push(t`${unreadable.reason}.`);
  return checkCriteria(subtask.plan.acceptance, context, [...problems, ...(await failedCheck(context))]);
}

/** A criterion with the same command asks for more, and takes the check's place. */
async function failedCheck({ subtask, signal, outputs }: CheckContext): Promise<string[]> {
  const check = checkOf(subtask);
  const command = check && shellWords(check.command.argv);
  if (!check || commandsIn(subtask.plan.acceptance).some((argv) => shellWords(argv) === command)) return [];
  const failure = await check.failure(signal);
  return failure ? [describeFailure(check.command.argv, failure, { subtask, outputs })] : [];
}

function describeFailure(
  argv: string[],
  { problem, output }: CommandFailure,
  { subtask, outputs }: Pick<CheckContext, 'subtask' | 'outputs'>,
): string {
  const isKept = output.length > OUTPUT_IN_REASON && outputs?.push(excerptOf(output, OUTPUT_TOKENS));
  // The end of a long run is mostly counts.
  const { names } = failuresIn(isKept ? output : '', subtask.plan.cwd);
  const end =
    names.length > 0
      ? fewNames(names.filter((name) => !problem.includes(name)))
      : oneLine(output.slice(-OUTPUT_IN_REASON));
  const ended = `\`${shellWords(argv)}\` ${problem}`;
  return end ? t`${ended}: ${end}` : t`${ended}.`;
}

/** `problems` are those that are known already. */
export async function checkCriteria(
  criteria: Criterion[],
  context: CheckContext,
  problems: string[] = [],
): Promise<CheckResult> {
  const inWords: string[] = [];
  for (const criterion of criteria) {
    if (typeof criterion === 'string') inWords.push(criterion);
    else problems.push(...(await unmet(criterion, context)));
  }
  if (problems.length > 0) return { outcome: 'refused', reason: joinSentences(problems) };
  return inWords.length > 0 ? askReviewer(inWords, context) : { outcome: 'accepted' };
}

async function unmet(
  criterion: Exclude<Criterion, string>,
  { subtask, signal, outputs, judged = [subtask] }: CheckContext,
): Promise<string[]> {
  if ('min_items' in criterion) {
    const records = judged[0]?.plan.fields && judged.flatMap((one) => readTable(one)?.table.records ?? []);
    const count = (records ?? tally(judged).items).length;
    if (count >= criterion.min_items) return [];
    return records
      ? [t`min_items is ${criterion.min_items}, and the data has ${count} records.`]
      : [t`min_items is ${criterion.min_items}, and the data has ${count} different items.`];
  }
  if ('contains' in criterion) {
    const wanted = criterion.contains.normalize();
    for (const { files } of judged)
      for (const { text } of readData(files.data)) if (text.normalize().includes(wanted)) return [];
    return [t`The data does not contain "${criterion.contains}".`];
  }
  const call = {
    argv: criterion.command,
    cwd: subtask.plan.cwd,
    env: {
      ...(subtask.plan.repo ? withoutGitRedirects(process.env) : process.env),
      OPENCLAW_TASK_ID: subtask.id,
      OPENCLAW_DATA_FILE: judged.at(-1)?.files.data,
    },
    timeoutMs: subtask.plan.timeout_seconds * 1000,
    signal,
  };
  const confinement = confinementOf(subtask);
  const inputs = [...(confinement?.inputs ?? []), ...judged.flatMap((one) => [one.files.data, outputFolder(one)])];
  const { problem, stdout, stderr } = await runConfined(call, confinement && { ...confinement, inputs });
  const output = redact(`${stdout}\n${stderr}`);
  return problem ? [describeFailure(criterion.command, { problem, output }, { subtask, outputs })] : [];
}

async function askReviewer(
  criteria: string[],
  { subtask, settings, budget, spent, slots, signal, diff, judged = [subtask] }: CheckContext,
): Promise<CheckResult> {
  const reviewer = settings.roles.review ?? (settings.model.name ? undefined : subtask.plan.model);
  const { workspace, project, plan } = subtask;
  const account = new Account({
    workspace,
    settings,
    journal: projectJournal(workspace, project),
    project: { name: project, budget },
    subtask: { id: plan.id, budget: plan.budget, spent },
    record: (call) => charge(subtask, call),
    refusal: (reason) => new Suspension('budget', reason),
  });
  try {
    const model = managed(connectModel(settings, reviewer), {
      settings,
      retry: {},
      gate: gateFor(subtask),
      slots,
      budget: account,
      charge: account.charge,
    });
    const data = judged.map(({ files }) => dataText(files.data, (4 * model.contextTokens) / judged.length)).join('\n');
    const result = diff ? `${data}\n\n${redact(await diff()) || 'No file was changed.'}` : data;
    const work = { request: subtask.plan.goal, criteria, result };
    return await unlessPassedBefore(subtask, [model.name, work], async () => {
      const { score, reason } = await scoreWithModel(model, { ...work, signal });
      return score >= PASS_MARK
        ? { outcome: 'accepted' }
        : { outcome: 'refused', reason: t`The reviewer scored it ${score}. ${reason}` };
    });
  } catch (error) {
    if (!(error instanceof Fault || error instanceof Suspension)) throw error;
    const cause = error instanceof Outage ? 'outage' : error.message === noModel() ? 'no_model' : undefined;
    const message = t`Its criteria in words could not be reviewed. ${error.message}`;
    if (error instanceof Suspension)
      return { outcome: 'undecided', failure: { kind: 'other', message, cause: 'budget' } };
    return {
      outcome: 'undecided',
      failure: { kind: error.kind, message, cause },
    };
  }
}
