import { type AgentOptions, runAgentLoop } from '../../../src/engine/agent/agent-loop.js';
import { openRunLog } from '../../../src/engine/run-log.js';
import { Journal } from '../../../src/journal/journal.js';
import { connectModel } from '../../../src/models/connect.js';
import { loadSettings } from '../../../src/workspace/settings.js';
import { modelServer } from '../../support/model-server.js';
import { sandbox } from '../../support/sandbox.js';

/** An agent on a scripted server. Each `run` knows only what the journal on disk holds, as a new process would. */
export async function agentRig(script, { tools = [], window = 128_000, api = 'chat', ...defaults } = {}) {
  const server = await modelServer(script);
  const box = sandbox({ 'workspace/orchestrator.yaml': { model: { context_tokens: window, api } } }, server.env);
  const model = connectModel(loadSettings(box.workspace, server.env), undefined, server.env);
  const journal = new Journal(box.workspace, 'session');
  const records = () => [...new Journal(box.workspace, 'session').readNew()];
  const run = (options: Partial<AgentOptions> = {}) =>
    runAgentLoop({
      scope: 'step',
      system: 'You are careful.',
      task: 'Do the job.',
      model,
      tools: new Map(tools.map((one) => [one.name, one])),
      log: openRunLog(journal, 'run-1', records()),
      handOver: 'continue',
      spillDir: box.path('spill'),
      ...defaults,
      ...options,
    });
  return { run, records, box, model, journal, env: server.env, requests: server.requests };
}

/** A tool that keeps the arguments of its calls. */
export function tool(name, answer, extra = {}) {
  const calls = [];
  const run = async (args, signal) => {
    calls.push(args);
    return answer(args, signal);
  };
  return { name, description: `The ${name} tool.`, parameters: { type: 'object' }, calls, run, ...extra };
}

export const call = (name, args = {}) => ({ calls: [{ name, args }] });
