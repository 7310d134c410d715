// The engine is no part of the library, so it is bundled from its source here, and run as `skills run` runs it.
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { Board, metaSkill } from './board.mjs';

// Two folders below the package's root, where PACKAGE_ROOT expects a bundle. Inside bench/ it would get LangGraph's p-queue.
const bundle = new URL('../../node_modules/.bench/engine.mjs', import.meta.url);
await build({
  stdin: {
    resolveDir: fileURLToPath(new URL('../../src', import.meta.url)),
    contents: `export { openRunLog } from './engine/run-log.js';
      export { runSkill } from './engine/run-skill.js';
      export { RunState } from './engine/run-state.js';
      export { Journal } from './journal/journal.js';
      export { loadCatalog } from './skills/catalog.js';
      export { workspaceAt } from './workspace/paths.js';
      export { loadSettings } from './workspace/settings.js';`,
  },
  outfile: fileURLToPath(bundle),
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
});
const { Journal, loadCatalog, loadSettings, openRunLog, RunState, runSkill, workspaceAt } = await import(bundle);

/** A step that calls the tool `work`. */
export const workStep = (id, text, fields) => ({ id, kind: 'tool_call', tool: 'work', tool_args: { text }, ...fields });

/** Steps that each wait for the one before. `textOf(index)` is a step's argument. */
export function chainOf(name, length, textOf) {
  return Array.from({ length }, (_, index) =>
    workStep(`${name}${index}`, textOf(index), { depends_on: index > 0 ? [`${name}${index - 1}`] : [] }),
  );
}

/**
 * Loads a MetaSkill, and gives a function that runs it into a new journal. `work(text)` is its tool.
 * The outputs that it gives are read back from that journal.
 */
export function ourEngine(folder, steps, work) {
  const board = new Board(folder);
  board.write('workspace/skills/measured/SKILL.md', metaSkill('measured', steps));
  const workspace = workspaceAt(board.workspace);
  const settings = loadSettings(workspace, {});
  const catalog = loadCatalog(workspace, settings);
  const tools = new Map([['work', { name: 'work', run: async ({ text }) => work(text) }]]);
  const given = { skill: catalog.get('measured'), catalog, tools, workspace, settings, handOver: 'continue' };
  let runs = 0;

  return async (input = '') => {
    // As long as the id of a run on the board, since every record holds it.
    const runId = String(++runs).padStart(16, '0');
    const journal = new Journal(workspace, runId);
    const started = performance.now();
    const outcome = await runSkill({ ...given, input, runId, log: openRunLog(journal, runId, []) });
    const ms = performance.now() - started;
    assert.equal(outcome.status, 'ok', outcome.error?.message);
    return { ms, bytes: statSync(journal.file).size, outputs: RunState.of(journal.readNew()).outputs };
  };
}
