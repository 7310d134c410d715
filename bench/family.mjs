// What a member of a family costs, beside the same subtask in a fixed plan: the whole of `tasks run`, over their number.
import assert from 'node:assert/strict';
import { Board, metaSkill, shell } from './support/board.mjs';
import { compared, rounded } from './support/table.mjs';
import { timed } from './support/timing.mjs';

const STEP = { id: 'emit', kind: 'tool_call', tool: 'emit_text', tool_args: { text: '- {{ input }}: found' } };

export async function* measure({ sized, folder }) {
  const count = sized(5000);
  const values = Array.from({ length: count }, (_, index) => `v${index}`);
  async function run(x) {
    const board = new Board(folder);
    board.write('workspace/skills/one-step/SKILL.md', metaSkill('one-step', [STEP]));
    board.write('values', values.map((value) => `- ${value}\n`).join(''));
    const list = { name: 'list', goal: 'List', command: shell('cat values > "$OPENCLAW_DATA_FILE"; tag done') };
    const part = { name: 'part', goal: 'item {{ x }}', for_each: { x }, skill: 'one-step', resources: [] };
    board.write('plan.json', { project: 'bench', goal: 'List the items', subtasks: [list, part] });
    let usage;
    const ms = await timed(async () => {
      usage = await board.runWeighed('tasks', 'run', '--file', 'plan.json', '--yes');
    });
    assert.equal(board.records().filter(({ type }) => type === 'hop_start').length, count + 1);
    return { ms: ms / count, megabytes: usage.megabytes };
  }
  const runs = [
    await run(values),
    await run({ from: 'list', max: count }),
    await run({ from: 'list', max: count }),
    await run(values),
  ];
  const mean = (field, a, b) => (runs[a][field] + runs[b][field]) / 2;
  const both = (field) => ({ ours: mean(field, 1, 2), theirs: mean(field, 0, 3), against: 'a fixed plan' });
  yield compared(`Each member of a family of ${rounded(count)}`, { ...both('ms'), unit: 'ms', atMost: 1 });
  yield compared("… its supervisor's peak memory", { ...both('megabytes'), unit: 'MB' });
}
