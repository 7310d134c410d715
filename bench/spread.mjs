// Calls of very different lengths. A scheduler that waits for a batch, or for the oldest call, loses here.
import { comparedRuns, ours, pool } from './support/contenders.mjs';
import { rounded } from './support/table.mjs';
import { IN_FLIGHT, runTickets } from './support/tickets.mjs';

export async function* measure({ sized, folder }) {
  const job = { count: sized(2000), latencyMs: [200, 5000] };
  yield* comparedRuns(`${rounded(job.count)} sources, a model that takes 0.2 to 5 s, ${IN_FLIGHT} in flight`, {
    ours: await runTickets(folder, ours(), job),
    theirs: await runTickets(folder, pool, job),
    against: 'a bare `Promise` pool',
    atMost: 1.1,
  });
}
