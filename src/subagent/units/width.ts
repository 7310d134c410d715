import type { Task } from '../../board/subtask.js';
import { FILL_SKILL } from '../../results/fields.js';
import type { Skill } from '../../skills/skill.js';
import { type Step, workingStep } from '../../skills/step.js';
import type { Brief } from '../launch/launcher.js';
import { hasEffects, PURE_TOOLS, READING_TOOLS } from './recipe.js';

/** How many of a subtask's units may run at once. A plan may rely on their order unless it shows that it does not. */
export function widthOf(task: Task, skill: Skill, brief: Pick<Brief, 'parallel' | 'sample'>): number {
  if (brief.sample) return 1;
  if (typeof task.parallel === 'number') return task.parallel;
  const isIndependent = task.resources ? task.resources.length === 0 : task.skill === FILL_SKILL;
  return (task.parallel ?? (isIndependent && onlyReads(task, skill))) ? brief.parallel : 1;
}

/** Whether the skill only calls the model and reads. */
export function onlyReads(task: Task, skill: Skill): boolean {
  const reads = (tool: string): boolean => [...PURE_TOOLS, ...READING_TOOLS, 'web_search'].includes(tool);
  const stepReads = (step: Step): boolean => {
    if (step.kind === 'tool_call') return reads(step.tool);
    if (step.kind === 'agent') return step.toolAllowlist?.every(reads) ?? false;
    return step.kind === 'llm_chat' || step.kind === 'llm_classify';
  };
  return !hasEffects(task, skill) && skill.steps.map(workingStep).every(stepReads);
}

/** What is saved on the way is checked against what the source's earlier parts saved, so such parts keep their order. */
export function hasIndependentParts(task: Task, skill: Skill): boolean {
  const maySave = (step: Step): boolean =>
    'skill' in step || (step.kind === 'tool_call' && step.tool === 'append_data');
  return isOneReply(task) || !skill.steps.map(workingStep).some(maySave);
}

/** Nothing may be saved on the way: records are checked as a whole, and saving drops the lines that rows repeat. */
export function isOneReply({ fields, each }: Task): boolean {
  return fields !== undefined || each === 'row';
}
