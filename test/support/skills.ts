import { join } from 'node:path';
import { stringify } from 'yaml';
import { openRunLog } from '../../src/engine/run-log.js';
import { runSkill } from '../../src/engine/run-skill.js';
import { RunState } from '../../src/engine/run-state.js';
import { Journal } from '../../src/journal/journal.js';
import { connectModel } from '../../src/models/connect.js';
import { loadCatalog } from '../../src/skills/catalog.js';
import { loadSettings } from '../../src/workspace/settings.js';
import { sandbox } from './sandbox.js';
import { toolsIn } from './toolbox.js';

export const skillFile = (fields, body = '') => `---\n${stringify(fields, { lineWidth: 0 })}---\n${body}\n`;

export const metaSkill = (steps, fields = {}) =>
  skillFile({ kind: 'meta', final_text_mode: 'raw', ...fields, composition: { steps, ...fields.composition } });

/** A step that gives a template's text. */
export const emit = (id, text, fields = {}) => ({
  id,
  kind: 'tool_call',
  tool: 'emit_text',
  tool_args: { text },
  ...fields,
});

/** A step that calls one of the test's own tools. */
export const call = (id, tool, fields = {}) => ({ id, kind: 'tool_call', tool, ...fields });

/** Has a model draft a word, asks a person for a size, and gives both as an item. */
export const ASKER = metaSkill([
  { id: 'draft', kind: 'llm_chat', with: { task: 'Draft' } },
  {
    id: 'ask',
    kind: 'user_input',
    depends_on: ['draft'],
    clarify: { mode: 'form', fields: [{ name: 'size', type: 'integer', required: true }] },
  },
  emit('say', '- {{ outputs.draft }} {{ inputs.collected.ask.size }}', { depends_on: ['ask'] }),
]);

export const statusesOf = (outcome) => Object.fromEntries(outcome.steps.map((step) => [step.step_id, step.status]));

/** Settles only when the signal aborts. */
export const untilAborted = (signal) =>
  new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));

/**
 * A workspace with `skills` (name to SKILL.md). Each `run` reads the skills and the journal from disk afresh, as a new
 * process would. `tools` maps names to functions, and adds to the built-in ones. `model` is a `modelServer`.
 */
export function workbench(skills = {}, { model, tools = {}, settings: written, access, files = {} } = {}) {
  const box = sandbox(files, model?.env);
  const { workspace } = box;
  const install = (name, text) => box.write(`workspace/skills/${name}/SKILL.md`, text);
  for (const [name, text] of Object.entries(skills)) install(name, text);
  if (written) box.write('workspace/orchestrator.yaml', written);
  const settings = loadSettings(workspace, box.env);
  const catalog = () => loadCatalog(workspace, settings);
  const records = (runId = 'run') => [...new Journal(workspace, runId).readNew()];

  async function optionsFor(runId = 'run') {
    const own = Object.entries(tools).map(([name, run]) => [
      name,
      { name, description: name, parameters: { type: 'object' }, run: async (args, signal) => run(args, signal) },
    ]);
    return {
      catalog: catalog(),
      input: '',
      runId,
      log: openRunLog(new Journal(workspace, runId), runId, records(runId)),
      model: () => connectModel(settings, undefined, box.env),
      tools: new Map([...(await toolsIn(box, access)).tools, ...own]),
      workspace,
      settings,
      handOver: 'continue',
      spillDir: join(workspace.run, 'spill'),
    };
  }

  async function run(name, options = {}) {
    const given = await optionsFor(options.runId);
    const outcome = await runSkill({ ...given, skill: given.catalog.get(name), ...options });
    return { ...outcome, outputs: { ...RunState.of(records(options.runId)).outputs } };
  }
  return { ...box, settings, install, catalog, records, optionsFor, run };
}

/** A workbench with one MetaSkill, and `run` bound to it. */
export function benchFor(steps, { skill, skills, ...options } = {}) {
  const bench = workbench({ main: metaSkill(steps, skill), ...skills }, options);
  return { ...bench, run: (given) => bench.run('main', given) };
}

/** A promise that the test settles. */
export function gate() {
  const made = {};
  made.opened = new Promise((resolve) => {
    made.open = resolve;
  });
  return made;
}
