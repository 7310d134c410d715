// A folder of short sources on a model that takes a second, against the time that the calls alone need.
import { comparedRuns, ONE_SECOND, oursOnOneSecond, pool } from './support/contenders.mjs';
import { compared, rounded } from './support/table.mjs';
import { IN_FLIGHT, runTickets } from './support/tickets.mjs';

export async function* measure({ sized, folder }) {
  const count = sized(2000);
  const ours = await oursOnOneSecond(folder, { count });
  yield compared(`${rounded(count)} sources, a 1 s model, ${IN_FLIGHT} in flight, start to report`, {
    ours: ours.ms / 1000,
    theirs: count / IN_FLIGHT,
    against: `the calls' seconds over ${IN_FLIGHT}`,
    unit: 's',
    atMost: 1.1,
  });
  const theirs = await runTickets(folder, pool, { count, latencyMs: ONE_SECOND });
  yield* comparedRuns('…', { ours, theirs, against: 'a bare `Promise` pool' });
}
