import { t } from '../system/language.js';
import { type PlannedStep, waitsFor } from './plan.js';
import { mapStrings, type Step } from './step.js';

const TAG = /\{\{.*?\}\}|\{%.*?%\}/gs;
const REFERENCE = /(?<![\w.'"])outputs(?:\.(\w+)\b(?!\s*\()|\[\s*(['"])(.+?)\2\s*\])/g;

/** A warning for each output that the step reads but that may not exist when it runs. */
export function unsureOutputs(step: PlannedStep, steps: ReadonlyMap<string, PlannedStep>): string[] {
  const ownRoutes = namesIn(step.routes.map(({ when }) => when)).filter((id) => id !== step.id);
  const unsure = new Set([...namesIn(expressionsOf(step)), ...ownRoutes]);
  const before = new Set(waitsFor(step));
  for (const id of before) {
    if (unsure.size === 0) break;
    const earlier = steps.get(id);
    unsure.delete(id);
    unsure.delete(earlier?.onFailure ?? id);
    for (const above of earlier ? waitsFor(earlier) : []) before.add(above);
  }
  const isChild = (id: string): boolean => steps.get(id.replace(/_\d+$/, ''))?.kind === 'fan_out';
  return [...unsure].flatMap((id) => {
    if (steps.has(id)) return t`outputs.${id} may not be there yet. Add ${id} to depends_on.`;
    return isChild(id) ? [] : t`outputs.${id} names no step. Check its spelling.`;
  });
}

function expressionsOf(step: Step): unknown[] {
  const tags: unknown[] = [];
  mapStrings({ ...step, routes: [] }, (text) => {
    tags.push(text.match(TAG));
    return text;
  });
  const conditions = 'alternatives' in step ? step.alternatives.map(({ when }) => when) : [];
  // A list holds templates, whose tags are found above.
  const ofChildren =
    step.kind === 'fan_out' ? [!Array.isArray(step.iterable) && step.iterable, step.template.when] : [];
  return [step.when, ...conditions, ...ofChildren, ...tags];
}

function namesIn(expressions: unknown[]): string[] {
  return [...expressions.join('\n').matchAll(REFERENCE)].map((match) => match[1] ?? match[3] ?? '');
}
