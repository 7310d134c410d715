import { isRecord } from '../system/documents.js';
import { t } from '../system/language.js';
import type { SkillFindings } from './findings.js';
import { readStep } from './read-step.js';
import { text, withAliases } from './spellings.js';
import type { Step } from './step.js';

const MAX_STEPS = 10_000;

/** A step with its place in the graph. */
export type PlannedStep = Step & {
  /** Its index in the file. */
  position: number;
  /** The steps whose routes name it. It runs only if one of them chooses it. */
  routedFrom: string[];
  /** The step that it stands in for. */
  substituteFor?: string;
};

/** The steps that must be settled before this one can be. */
export function waitsFor(step: PlannedStep): string[] {
  return [...step.dependsOn, ...step.routedFrom, ...(step.substituteFor === undefined ? [] : [step.substituteFor])];
}

/** The findings of one step in `composition.steps`. */
export function findingsOf(step: { id: string; position: number }, skill: SkillFindings): SkillFindings {
  return skill.at('composition', 'steps', step.position).inStep(step.id);
}

/** Reads and checks `composition.steps`. Each step comes after those that it waits for, and otherwise as written. */
export function readPlan(
  sources: unknown[],
  toolArgs: Record<string, unknown>,
  findings: SkillFindings,
): PlannedStep[] {
  if (sources.length > MAX_STEPS) {
    const message = t`has ${sources.length} steps, and the limit is ${MAX_STEPS}. Use a fan_out step.`;
    findings.at('composition').error('invalid_meta_composition', message);
    return [];
  }
  const ids = sources.map((source) =>
    isRecord(source) ? (text.safeParse(withAliases(source, {}).id).data ?? '').trim() : '',
  );
  const known = new Map([...ids.map((id) => [id.toLowerCase(), id] as const), ...ids.map((id) => [id, id] as const)]);
  const idOf = (name: string): string | undefined => known.get(name) ?? known.get(name.trim().toLowerCase());

  const steps = new Map<string, PlannedStep>();
  for (const [position, source] of sources.entries()) {
    const id = ids[position] ?? '';
    const here = findingsOf({ id, position }, findings);
    if (!id) here.error('missing_id', t`a step needs an id. Write it as \`- id: NAME\`.`);
    if (!isRecord(source)) continue;
    const step = readStep(source, { findings: here, idOf, toolArgs });
    if (steps.has(id)) here.at('id').error('duplicate_step_id', t`an earlier step has this id. Rename one.`);
    else if (id) steps.set(id, { ...step, id, position, routedFrom: [] });
  }
  for (const step of steps.values()) linkSubstitute(step, steps, findingsOf(step, findings).at('on_failure'));
  for (const step of steps.values()) linkStep(step, steps, findingsOf(step, findings));
  return inRunningOrder(steps, findings);
}

function linkSubstitute(step: PlannedStep, steps: Map<string, PlannedStep>, findings: SkillFindings): void {
  if (step.onFailure === undefined) return;
  const refuse = (why: string): void => findings.error('invalid_on_failure', t`on_failure: ${step.onFailure} ${why}`);
  const substitute = steps.get(step.onFailure);
  if (!substitute) refuse(t`is not a step. Name one.`);
  else if (substitute === step) refuse(t`is the step itself. Use retry to try it again.`);
  else if (substitute.onFailure !== undefined) refuse(t`has an on_failure of its own. Substitutes do not chain.`);
  else if (substitute.substituteFor !== undefined) refuse(t`already stands in for ${substitute.substituteFor}.`);
  else if (substitute.dependsOn.length > 0) refuse(t`has depends_on, which a substitute may not. Remove it.`);
  else substitute.substituteFor = step.id;
}

function linkStep(step: PlannedStep, steps: Map<string, PlannedStep>, findings: SkillFindings): void {
  for (const id of step.dependsOn) {
    if (id === step.id) findings.at('depends_on').error('self_dependency', t`depends_on names the step itself.`);
    else if (!steps.has(id)) findings.at('depends_on').error('invalid_dependency', t`depends_on: ${id} is not a step.`);
  }
  for (const id of new Set(step.routes.flatMap((route) => route.to))) {
    const refuse = (why: string): void =>
      findings.at('routes').error('invalid_route_target', t`route to ${id}: ${why}`);
    const target = steps.get(id);
    if (!target) refuse(t`there is no such step.`);
    else if (target === step) refuse(t`a step cannot route to itself.`);
    else if (target.substituteFor !== undefined) refuse(t`a substitute runs only when its step fails.`);
    else target.routedFrom.push(step.id);
  }
  const parent = steps.get(/^(.+)_\d+$/.exec(step.id)?.[1] ?? '');
  if (parent?.kind === 'fan_out') {
    findings.at('id').error('duplicate_step_id', t`the fan-out ${parent.id} gives this id to a child. Rename one.`);
  }
}

/** Depth first, with a stack of its own, because a chain may be thousands of steps long. */
function inRunningOrder(steps: Map<string, PlannedStep>, findings: SkillFindings): PlannedStep[] {
  const ordered = new Set<PlannedStep>();
  const entered = new Set<PlannedStep>();
  const stack: { step: PlannedStep; ahead: string[] }[] = [];
  const enter = (step: PlannedStep | undefined): void => {
    if (!step || ordered.has(step) || step === stack.at(-1)?.step) return;
    if (entered.has(step)) {
      const loop = stack.slice(stack.findIndex((frame) => frame.step === step)).map((frame) => frame.step.id);
      const message = t`these steps wait for each other: ${[...loop, step.id].join(' → ')}. Remove one link.`;
      findingsOf(step, findings).at('depends_on').error('dependency_cycle', message);
      return;
    }
    entered.add(step);
    stack.push({ step, ahead: [...new Set(waitsFor(step))].reverse() });
  };
  for (const root of steps.values()) {
    enter(root);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const next = top.ahead.pop();
      if (next !== undefined) enter(steps.get(next));
      else {
        ordered.add(top.step);
        stack.pop();
      }
    }
  }
  return [...ordered];
}
