// From an `autopilot` tag to the first thing that the next hop does, as the median of a subtask's hops.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BARE_NODE, Board, shell } from './support/board.mjs';
import { modelServer } from './support/model-server.mjs';
import { compared } from './support/table.mjs';
import { median } from './support/timing.mjs';

export async function* measure({ sized, folder }) {
  const hops = sized(60) + 1;
  const baseline = new Board(folder);
  const kinds = { "an agent's first model call": agentHops, "a command's first line": commandHops };
  for (const [first, runHops] of Object.entries(kinds)) {
    const before = await baseline.bareNode(15);
    const { tags, starts } = await runHops(folder, hops);
    const after = await baseline.bareNode(15);
    assert.deepEqual([tags.length, starts.length], [hops, hops]);
    yield compared(`From a return tag to the next hop: ${first}`, {
      ours: median(starts.slice(1).map((start, index) => start - tags[index])),
      theirs: (before + after) / 2,
      against: BARE_NODE,
      unit: 'ms',
    });
  }
}

/** The general agent, which saves an item and returns in one turn. A tag's time is that of its journal record. */
async function agentHops(folder, hops) {
  const starts = [];
  const model = await modelServer(() => {
    const hop = starts.push(Date.now());
    return [
      ['append_data', { text: `- item ${hop}: found` }],
      ['return_tag', { tag: hop < hops ? 'autopilot' : 'done', next: `item ${hop + 1}` }],
    ];
  });
  try {
    const board = new Board(folder, model.env);
    await board.plan([{ name: 'hops', goal: 'List the items' }]);
    await board.run('tasks', 'spawn', '--yes');
    const returns = board.records().filter(({ type }) => type === 'return');
    return { starts, tags: returns.map(({ at }) => Date.parse(at)) };
  } finally {
    model.close();
  }
}

async function commandHops(folder, hops) {
  const board = new Board(folder);
  const command = shell(`date +%s%N >> starts
    echo "- item $OPENCLAW_HOP: found" >> "$OPENCLAW_DATA_FILE"
    date +%s%N >> tags
    if [ "$OPENCLAW_HOP" -lt ${hops} ]; then tag autopilot; else tag done; fi`);
  await board.plan([{ name: 'hops', goal: 'List the items', command }]);
  await board.run('tasks', 'spawn', '--yes');
  const times = (name) =>
    readFileSync(join(board.folder, name), 'utf8')
      .trim()
      .split('\n')
      .map((nanoseconds) => nanoseconds / 1e6);
  return { starts: times('starts'), tags: times('tags') };
}
