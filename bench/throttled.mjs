// A rate limit that nobody is told of, with an honest Retry-After. The runs mostly wait, so they go side by side.
import { ONE_SECOND, ours } from './support/contenders.mjs';
import { reasonToSkip, runPeer } from './support/python-peers.mjs';
import { rounded } from './support/table.mjs';
import { runTickets } from './support/tickets.mjs';

const MINUTE_MS = 60_000;
const MINUTES = 6;
const LIMITS = [
  { title: '30 a minute, in fixed windows', kind: 'fixedWindow', args: [30, MINUTE_MS] },
  { title: '120 a minute, in a sliding window', kind: 'slidingWindow', args: [120, MINUTE_MS] },
  { title: '300 a minute, in a bucket of 20', kind: 'bucket', args: [300, MINUTE_MS, 20] },
];

export async function measure({ sized, folder }) {
  const skipped = reasonToSkip('docetl');
  const runs = LIMITS.map(async (limit) => {
    const [perMinute] = limit.args;
    // The rate is measured over whole minutes after the first, so there must be some.
    const job = { count: perMinute * Math.max(3, sized(MINUTES)), limit };
    const [mine, theirs] = await Promise.all([
      runTickets(folder, ours({ settings: 'default' }), { ...job, latencyMs: ONE_SECOND }),
      skipped ?? runPeer(folder, 'docetl', { ...job, settings: 'default' }).catch(failureOf),
    ]);
    const { rate, refused, text } = sharesOf(mine, perMinute);
    return {
      work: `${rounded(job.count)} sources at ${limit.title}`,
      figure: text,
      baseline:
        typeof theirs === 'string'
          ? `DocETL: ${theirs}`
          : `${sharesOf(theirs, perMinute).text}, DocETL ${theirs.version}`,
      target: '90% of the rate, under 10% refused',
      isMet: rate >= 0.9 && refused < 0.1,
    };
  });
  return Promise.all(runs);
}

/** The first minute has the server's allowance for a burst, and the last is not whole. */
function sharesOf({ takenAt, refused: refusals, busyMs }, perMinute) {
  const minutes = Math.floor(takenAt.at(-1) / MINUTE_MS) - 1;
  const taken = takenAt.filter((at) => at >= MINUTE_MS && at < (minutes + 1) * MINUTE_MS).length;
  const [rate, refused] = [taken / (minutes * perMinute), refusals / (refusals + takenAt.length)];
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  return {
    rate,
    refused,
    text: `${percent(rate)} of the rate, ${percent(refused)} refused, ${Math.round(busyMs / 1000)} s`,
  };
}

function failureOf({ stderr }) {
  return `did not finish (${/\w*Error[^\n|]{0,80}/.exec(stderr.slice(stderr.indexOf('exit ')))?.[0] ?? 'no reason given'})`;
}
