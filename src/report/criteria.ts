import { readStanding } from '../board/claims.js';
import { projectConfinement } from '../board/confinement.js';
import { familyName } from '../board/links.js';
import type { Project } from '../board/project.js';
import { asWritten } from '../board/rule-text.js';
import type { Criterion } from '../board/subtask.js';
import { describeCriterion } from '../board/task-file.js';
import type { Model } from '../models/model.js';
import { PASS_MARK, scoreWithModel } from '../review/reviewer.js';
import { runConfined } from '../sandbox/confine.js';
import { NoSandbox } from '../sandbox/no-sandbox.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { redact } from '../system/secrets.js';
import { oneLine } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { exactFacts } from './exact-facts.js';
import type { CheckedCriterion, Findings } from './findings.js';
import { partsOf, passagesOf } from './passages.js';

const COMMAND_TIMEOUT_MS = 1_800_000;

type Outcome = Pick<CheckedCriterion, 'outcome' | 'reason'>;

interface Checking {
  workspace: Workspace;
  project: Project;
  findings: Findings;
  /** Throws a `Fault` that says why no model may be called. */
  model(): Model;
  signal?: AbortSignal;
}

/** The project's own criteria, checked now, then its subtasks', which were checked before each was let be done. */
export async function checkCriteria(checking: Checking): Promise<CheckedCriterion[]> {
  const { project, findings } = checking;
  const checked: CheckedCriterion[] = [];
  for (const criterion of project.acceptance ?? [])
    checked.push({ criterion: describeCriterion(criterion, project.language), ...(await check(criterion, checking)) });
  const done = new Set(findings.views.filter(({ state }) => state === 'done').map(({ id }) => id));
  const [counted, folded] = [findings.shares.flatMap(({ subtask }) => subtask.plan ?? []), findings.families.folded];
  const large = new Set(folded.values());
  const noticed = new Set(findings.views.filter(({ notices }) => notices).map(({ id }) => id));
  for (const plan of counted.filter(({ name }) => !folded.has(name))) {
    const { id, rule } = plan;
    const subtask = familyName(plan);
    const add = (criteria: Criterion[], isMet: boolean): void => {
      for (const one of criteria)
        checked.push({
          criterion: asWritten(describeCriterion(one, project.language), rule),
          subtask,
          outcome: isMet ? 'met' : 'unchecked',
        });
    };
    // The head of a large family answers for its members.
    add(rule && large.has(subtask) ? rule.template.acceptance : plan.acceptance, done.has(id));
    // If the user ended its rounds early, a notice says so, with what was unmet.
    if (typeof rule?.repeat?.until === 'object' && !noticed.has(id)) add(rule.repeat.until, done.has(id));
  }
  return checked;
}

async function check(criterion: Criterion, checking: Checking): Promise<Outcome> {
  if (typeof criterion === 'string') return review(criterion, checking);
  if ('command' in criterion) return run(criterion.command, checking);
  const { items, shares, tables } = checking.findings;
  if ('min_items' in criterion) {
    const count = tables.reduce((sum, { records }) => sum + records.length, items.length);
    return count >= criterion.min_items ? { outcome: 'met' } : { outcome: 'unmet', reason: t`The data has ${count}.` };
  }
  const wanted = criterion.contains.normalize();
  // An item may be there under an alias only.
  if (items.some(({ name }) => name.normalize().includes(wanted))) return { outcome: 'met' };
  for (const { subtask } of shares) {
    for (const { text } of readStanding(subtask)) if (text.normalize().includes(wanted)) return { outcome: 'met' };
  }
  return { outcome: 'unmet' };
}

async function run(argv: string[], { workspace, project, signal }: Checking): Promise<Outcome> {
  if (!project.approved_at) return { outcome: 'unchecked', reason: t`No command runs before the plan is approved.` };
  const cwd = project.subtasks[0]?.cwd ?? '.';
  const call = { argv, cwd, timeoutMs: COMMAND_TIMEOUT_MS, signal };
  const result = await runConfined(call, projectConfinement(workspace, project)).catch((error: unknown) => {
    if (error instanceof NoSandbox) return error;
    throw error;
  });
  if (result instanceof NoSandbox) return { outcome: 'unchecked', reason: result.message };
  const { problem, stdout, stderr } = result;
  const output = oneLine(redact(`${stdout}\n${stderr}`).slice(-300));
  return problem
    ? { outcome: 'unmet', reason: output ? t`It ${problem}: ${output}` : t`It ${problem}.` }
    : { outcome: 'met' };
}

async function review(criterion: string, { project, findings, model: connect, signal }: Checking): Promise<Outcome> {
  try {
    const model = connect();
    // More than the reviewer shows, so that it knows when it sees only the start.
    const [part] = partsOf(findings, passagesOf(findings), model.contextTokens);
    if (!part) return { outcome: 'unmet', reason: t`There is no data.` };
    const facts = exactFacts(findings, model.contextTokens / 8);
    const result = [facts, part.data, part.sources].filter(Boolean).join('\n\n');
    const work = { request: project.goal, criteria: [criterion], result, signal };
    const { score, reason } = await scoreWithModel(model, work);
    if (score >= PASS_MARK) return { outcome: 'met' };
    return { outcome: 'unmet', reason: t`The reviewer scored it ${score}. ${reason}` };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { outcome: 'unchecked', reason: redact(error.message) };
  }
}
