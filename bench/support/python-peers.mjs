// DocETL and LOTUS, each from a virtual environment of its own, and with no network but loopback.
import { execFile, spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { comparedRuns, ONE_SECOND, oursOnOneSecond } from './contenders.mjs';
import { rounded } from './table.mjs';
import { IN_FLIGHT } from './tickets.mjs';

const PEERS = fileURLToPath(new URL('../peers', import.meta.url));
const RUN_PEER = fileURLToPath(new URL('run-peer.mjs', import.meta.url));
const ISOLATED = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

const environmentOf = (name) => resolve(process.env.BENCH_PEERS ?? join(PEERS, 'venv'), name);

/** Ours beside a peer, with both at their best settings, and then both at their defaults. */
export async function* besidePeer(title, { count, folder }) {
  const name = title.toLowerCase();
  const reason = reasonToSkip(name);
  if (reason) {
    yield { work: `Beside ${title}`, figure: reason };
    return;
  }
  // An untimed run, so that no timed one compiles the peer's libraries or reads them from a cold disk.
  const { version } = await runPeer(folder, name, { count: 1, settings: 'best' });
  const runs = async (settings) => ({
    ours: await oursOnOneSecond(folder, { count, settings }),
    theirs: await runPeer(folder, name, { count, settings }),
    against: `${title} ${version}`,
  });
  const work = `${rounded(count)} sources, a 1 s model`;
  yield* comparedRuns(`${work}, both set to ${IN_FLIGHT} in flight`, { ...(await runs('best')), atMost: 1 });
  yield* comparedRuns(`${work}, both at their defaults`, await runs('default'));
}

/** Why a peer cannot run here, if it cannot. */
export function reasonToSkip(name) {
  const folder = environmentOf(name);
  const python = join(folder, 'bin/python');
  const isInstalled = `import importlib.util, sys; sys.exit(not importlib.util.find_spec('${name}'))`;
  if (spawnSync(python, ['-c', isInstalled]).status !== 0)
    return `skipped: \`python3 -m venv ${folder} && ${python} -m pip install -r bench/peers/${name}.txt\` installs it`;
  if (spawnSync('unshare', [...ISOLATED, 'true']).status !== 0)
    return 'skipped: it needs `ip`, and the right to run `unshare --map-root-user --net`';
}

/** `runTickets` on a 1 s model, which also gives the peer's `version`. `settings` is `default` or `best`. */
export async function runPeer(folder, name, { count, settings, limit }) {
  const python = join(environmentOf(name), 'bin/python');
  const job = { folder, python, script: join(PEERS, `run_${name}.py`), settings, count, limit, latencyMs: ONE_SECOND };
  const { stdout } = await promisify(execFile)('unshare', [
    ...ISOLATED,
    process.execPath,
    RUN_PEER,
    JSON.stringify(job),
  ]);
  return JSON.parse(stdout);
}
