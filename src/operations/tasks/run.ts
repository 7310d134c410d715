import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';
import { type AggregateOptions, type Aggregation, aggregate, outputPath } from './aggregate.js';
import { type PlanRequest, plan } from './plan.js';
import { type SpawnOptions, type SpawnResult, spawn } from './spawn.js';

export type RunProjectOptions = PlanRequest & SpawnOptions & AggregateOptions;

/**
 * Plan, spawn and aggregate. There is no aggregation if nothing was approved, or the work was stopped or goes on.
 * Call `reportGiven` once the person has the report.
 */
export async function run(
  workspace: Workspace,
  options: RunProjectOptions,
): Promise<{ spawned: SpawnResult; aggregation?: Aggregation }> {
  const out = outputPath(options.out);
  const idle = out ? '--out' : options.synthesis && '--synthesis';
  if (idle && options.detach)
    throw new InputError(t`${idle} has no effect with --detach. Give it to \`tasks aggregate\` later.`);
  const planned = await plan(workspace, options);
  const project = planned.project.name;
  if (planned.isResumed && planned.project.approved_at)
    options.onNotice?.(fillTemplate(`${planned.project.language}/notice.md`, { kind: 'resuming', project }));
  const spawned = await spawn(workspace, { ...options, project });
  if (spawned.outcome !== 'supervised') return { spawned };
  const aggregation = await aggregate(
    workspace,
    { ...options, project, out, encoding: undefined, owesReport: true },
    spawned.views,
  );
  return { spawned, aggregation };
}
