// Ours and the floor, as `runTickets` takes them, and the rows that compare two runs.
import { fileURLToPath } from 'node:url';
import { memoryOf, readTree } from './proc.cjs';
import { compared, rounded } from './table.mjs';
import { GOAL, IN_FLIGHT, runTickets } from './tickets.mjs';

export const ONE_SECOND = [1000, 1000];
export const INSTANT = [0, 0];

const POOL = fileURLToPath(new URL('../peers/pool.mjs', import.meta.url));
const SAMPLE_MS = 50;
/** The default cap would stop 50,000 tickets. */
const BUDGET = { tokens: 1e9 };

/**
 * `tasks run`, from the start of its process to the written report. `settings` is `default` or `best`.
 * `watch(pid)` gives a function that adds figures.
 */
export function ours({ settings = 'best', watch } = {}) {
  return {
    async run(board) {
      if (settings === 'best') board.write('workspace/orchestrator.yaml', { model: { parallel: IN_FLIGHT } });
      const subtasks = [{ name: 'tickets', goal: GOAL, skill: 'extract', sources: ['tickets'], resources: [] }];
      board.write('plan.json', { project: 'bench', goal: GOAL, budget: BUDGET, subtasks });
      const { child, ended } = board.startWeighed(['tasks', 'run', '--file', 'plan.json', '--yes']);
      const endWatch = watch?.(child.pid);
      const { stdout, stderr, ...usage } = await ended;
      return { ...usage, bytesPrinted: Buffer.byteLength(stdout + stderr), ...endWatch?.(usage) };
    },
    results(board) {
      const report = board.read('workspace/outputs/bench.md');
      const files = new Map(Array.from(report.matchAll(/^- \[(\d+)\] \[(.*?)\]/gm), ([, mark, file]) => [mark, file]));
      // The first items are a table, and the rest a numbered list.
      const rows = [
        ...report.matchAll(/^\| \d+ +\| (\S+) .*\| ([^|]+) \[(\d+)\] +\|$/gm),
        ...report.matchAll(/^\d+\. (\S+) \(tickets\): (.+) \[(\d+)\]$/gm),
      ];
      return rows.map(([, name, note, mark]) => [files.get(mark), `- ${name}: ${note}`]);
    },
  };
}

/** The peak of the largest process, and of all together. They map the same files, so those pages count once. */
export function watchMemory(pid) {
  let largest = 0;
  let together = 0;
  const timer = setInterval(() => {
    const tree = readTree(pid, memoryOf);
    largest = Math.max(largest, ...tree.map(({ peak }) => peak));
    const mapped = Math.max(0, ...tree.map(({ mapped }) => mapped));
    together = Math.max(together, mapped + tree.reduce((sum, { own }) => sum + own, 0));
  }, SAMPLE_MS).unref();
  return ({ megabytes }) => {
    clearInterval(timer);
    return { largest: Math.max(largest, megabytes), together: Math.max(together, largest, megabytes) };
  };
}

export const pool = {
  async run(board) {
    await board.start([GOAL, String(IN_FLIGHT)], { node: [POOL] }).ended;
  },
  results: (board) => JSON.parse(board.read('results.json')),
};

const runsOnOneSecond = new Map();

/** Ours on a 1 s model. Several measures show this run, and it is made once. */
export function oursOnOneSecond(folder, { count, settings = 'best' }) {
  const key = `${count} ${settings}`;
  if (!runsOnOneSecond.has(key))
    runsOnOneSecond.set(key, runTickets(folder, ours({ settings }), { count, latencyMs: ONE_SECOND }));
  return runsOnOneSecond.get(key);
}

/** Two runs' whole times, then the part of each that the server saw. */
export function* comparedRuns(work, { ours, theirs, against, atMost }) {
  const seconds = (field) => ({ ours: ours[field] / 1000, theirs: theirs[field] / 1000, unit: 's' });
  const traffic = ({ requests, peak }) => `${rounded(requests)} requests, at most ${peak} at once`;
  yield compared(work, { ...seconds('ms'), against, atMost });
  const busy = compared('… first request to last reply', { ...seconds('busyMs'), against: traffic(theirs) });
  yield { ...busy, figure: `${busy.figure}, ${traffic(ours)}` };
}
