// One subtask at two sizes, on a model that answers at once. The small one runs before and after the large one.
import { INSTANT, ours, watchMemory } from './support/contenders.mjs';
import { compared, limited, rounded } from './support/table.mjs';
import { runTickets } from './support/tickets.mjs';

export async function* measure({ sized, folder }) {
  const count = sized(5000);
  const job = (count) => runTickets(folder, ours({ watch: watchMemory }), { count, latencyMs: INSTANT });
  const before = await job(count);
  const large = await job(count * 10);
  const after = await job(count);
  const row = (work, field, atMost) =>
    compared(work, {
      ours: large[field] / 1000,
      theirs: (before[field] + after[field]) / 2000,
      against: `${rounded(count)} sources`,
      unit: 's',
      atMost,
    });
  yield row(`${rounded(count * 10)} sources on an instant model, start to report`, 'ms', 12);
  yield row('… first request to last reply', 'busyMs');
  yield limited('… peak memory of the largest process', { ours: large.largest, unit: 'MB', under: 300 });
  yield limited('… of all processes together', { ours: large.together, unit: 'MB', under: 300 });
}
