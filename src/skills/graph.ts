import { t } from '../system/language.js';
import { clip, oneLine } from '../system/text.js';
import type { Skill } from './skill.js';
import { type Step, skillsOf } from './step.js';

/** The steps as a Mermaid flowchart. Solid arrows are dependencies, and dotted ones are routes and substitutes. */
export function mermaidOf({ steps }: Skill): string {
  // An id may be any text, or a Mermaid keyword such as `end`.
  const nodes = new Map(steps.map(({ id }, index) => [id, `s${index}`]));
  const arrow = (from: string, to: string, label?: string): string =>
    `${nodes.get(from)} ${label === undefined ? '-->' : `-. "${escaped(label)}" .->`} ${nodes.get(to)}`;
  const boxes = steps.map((step) => {
    const lines = [step.id, workOf(step), ...(step.when ? [t`when ${step.when}`] : [])];
    return `${nodes.get(step.id)}["${lines.map(escaped).join('<br/>')}"]`;
  });
  const arrows = steps.flatMap((step) => [
    ...step.dependsOn.filter((id) => !step.routedFrom.includes(id)).map((id) => arrow(id, step.id)),
    ...step.routes.flatMap(({ when, label, to }) => to.map((id) => arrow(step.id, id, when ?? label ?? t`otherwise`))),
    ...(step.onFailure === undefined ? [] : [arrow(step.id, step.onFailure, t`on failure`)]),
  ]);
  return ['flowchart TD', ...boxes, ...arrows].join('\n  ');
}

function workOf(step: Step): string {
  if (step.kind === 'fan_out') return t`fan_out of ${workOf(step.template)}`;
  const used = step.kind === 'tool_call' ? [step.tool] : skillsOf(step);
  return used.length > 0 ? `${step.kind}: ${used.join(t` or `)}` : step.kind;
}

function escaped(text: string): string {
  return clip(oneLine(text), 60).replace(/["#&<>`|]/g, (character) => `#${character.charCodeAt(0)};`);
}
