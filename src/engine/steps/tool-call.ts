import type { StepOf } from '../../skills/step.js';
import { toolNotFound, toolRefusal } from '../gates.js';
import { render, type StepCall } from '../run.js';

export async function callTool(step: StepOf<'tool_call'>, { run, scope, signal }: StepCall): Promise<string> {
  const refusal = toolRefusal(step.tool, step, run.options.skill);
  const tool = run.options.tools.get(step.tool);
  if (refusal || !tool) throw refusal ?? toolNotFound(step.tool);
  return tool.run(render(step.args, scope), signal);
}
