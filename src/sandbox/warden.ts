import { spawn } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { SandboxManager } from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-manager.js';
import { messageOf } from '../system/errors.js';
import { setLanguage } from '../system/language.js';
import { innerScript, STARTED_FD } from './inner-script.js';
import { ACCOUNT_FILE, type Account, ORDER_VARIABLE, type Order, VARIABLE, WORD } from './order.js';
import { serveRelay } from './relay-server.js';
import { runtimeConfig } from './runtime-config.js';

// One process for each confined program, because the runtime keeps one list of hosts, and its proxy, for a whole process.

const HOSTS_KEPT = 20;
const MOST_REFUSALS_A_MINUTE = 200;

const { [ORDER_VARIABLE]: written = '', ...given } = process.env;
const order: Order = JSON.parse(written);
setLanguage(order.language ?? 'en');
const carriers = Object.entries(given).filter(([name]) => name.startsWith(WORD) || name.startsWith(VARIABLE));
for (const name of [ORDER_VARIABLE, ...carriers.map(([carrier]) => carrier)]) delete process.env[name];
const account: Account = { hasStarted: false, refusedHosts: [] };

const caller = process.ppid;
const stop = new AbortController();
let refusedAt: number[] = [];

/** npm, for one, takes a refusal for a lost connection, and asks again for ever. */
function onRefusal(host: string): void {
  const { refusedHosts } = account;
  if (refusedHosts.length < HOSTS_KEPT && !refusedHosts.includes(host)) refusedHosts.push(host);
  const now = performance.now();
  refusedAt = [...refusedAt.filter((time) => now - time < 60_000), now];
  if (refusedAt.length < MOST_REFUSALS_A_MINUTE) return;
  account.wasEndedForAsking = true;
  stop.abort();
}

/** Gives the program's exit status, or the signal that ended it. */
async function run(): Promise<number | NodeJS.Signals> {
  const relay = order.board && (await serveRelay(order.board, { ...process.env }));
  // The runtime's sockets go where the caller will remove them.
  process.env.TMPDIR = process.cwd();
  await SandboxManager.initialize(runtimeConfig(order, relay?.host), async ({ host, port }) => {
    onRefusal(`${host}:${port}`);
    return false;
  });
  const wrapped = await SandboxManager.wrapWithSandbox(innerScript(order, SandboxManager.getProxyAuthToken()));
  const { PATH, OPENCLAW_TASKS_MARKS } = process.env;
  const child = spawn('/bin/sh', ['-c', `exec ${wrapped}`], {
    // Without SHLVL, bash takes a socket on stdin for a remote login, and reads the user's start-up files.
    env: { ...Object.fromEntries(carriers), ...relay?.env, PATH, OPENCLAW_TASKS_MARKS, SHLVL: '1' },
    stdio: ['inherit', 'inherit', 'inherit', 'pipe'],
  });
  child.stdio[STARTED_FD]?.on('data', () => {
    account.hasStarted = true;
  });
  stop.signal.addEventListener('abort', () => child.kill());
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  return new Promise((resolve, reject) => {
    child.once('error', reject).once('close', (status, signal) => resolve(signal ?? status ?? 1));
  });
}

void run()
  .catch((error) => {
    process.stderr.write(`${messageOf(error)}\n`);
    return 1;
  })
  .then(async (ending) => {
    await SandboxManager.reset();
    if (process.ppid === caller) writeFileSync(ACCOUNT_FILE, JSON.stringify(account), { flag: 'wx' });
    else rmSync(process.cwd(), { recursive: true, force: true });
    if (typeof ending === 'number') process.exit(ending);
    process.removeAllListeners(ending);
    process.kill(process.pid, ending);
  });
