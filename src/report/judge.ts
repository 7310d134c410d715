import { totalSpent } from '../board/budget.js';
import { isSourceGap } from '../board/events.js';
import type { Project } from '../board/project.js';
import type { Model } from '../models/model.js';
import { removeSlots } from '../models/slots.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { redact } from '../system/secrets.js';
import type { Workspace } from '../workspace/paths.js';
import { loadSettings } from '../workspace/settings.js';
import { checkCriteria } from './criteria.js';
import { type Findings, hasData } from './findings.js';
import { reportModel } from './report-model.js';
import { synthesise } from './synthesis.js';

/** Adds the criteria and the synthesis. A model that fails takes nothing away from the exact findings. */
export async function judge(
  workspace: Workspace,
  { project, findings }: { project?: Project; findings: Findings },
  {
    synthesis: isAsked,
    signal,
    onNotice,
  }: { synthesis?: boolean; signal?: AbortSignal; onNotice?(text: string): void },
): Promise<void> {
  const model = (): Model => {
    const reason = isAsked ? undefined : reasonNotToCall(findings);
    if (reason) throw new Fault('other', reason);
    return reportModel(workspace, project, onNotice);
  };
  if (project) findings.criteria = await checkCriteria({ workspace, project, findings, model, signal });
  const isWanted = (isAsked ?? project?.synthesis) && hasData(findings);
  try {
    if (!isWanted) return;
    const cap = project ? project.budget.tokens : loadSettings(workspace).budget.tokens;
    const { unread, missing, ...synthesis } = await synthesise(findings, {
      model: model(),
      instructions: typeof project?.synthesis === 'string' ? project.synthesis : undefined,
      tokens: (cap ?? Number.POSITIVE_INFINITY) - totalSpent(findings.views.map(({ spent }) => spent)).tokens,
      signal,
      onNotice,
    });
    findings.synthesis = synthesis;
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    findings.noSynthesis = redact(error.message);
    onNotice?.(t`There is no synthesis, and the rest of the output is as it would be. ${error.message}`);
  } finally {
    if (project) removeSlots(workspace, project.name);
  }
}

/** A call is wasted on data that is about to grow, and on a model that may be what stopped a subtask. */
export function reasonNotToCall({ views, shares }: Findings): string | undefined {
  for (const [index, { name, state, cause }] of views.entries()) {
    const plan = shares[index]?.subtask.plan;
    const callsModel = plan?.skill ? plan.skill !== 'harvest' : plan?.acceptance.some((one) => typeof one === 'string');
    const cure = t`To call the model anyway, add --synthesis.`;
    if (state === 'running' || cause === 'sample' || cause === 'outage')
      return t`${name} has more data to come. ${cure}`;
    if (state === 'blocked' && callsModel && !isSourceGap(cause))
      return t`${name} is blocked, perhaps by the model itself. ${cure}`;
  }
  return undefined;
}
