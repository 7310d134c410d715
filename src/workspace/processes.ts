import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** A pid alone can be reused. With its start time it names one process for ever. */
export interface ProcessId {
  pid: number;
  started: string;
}

interface ProcessRow extends ProcessId {
  parent: number;
  group: number;
  isZombie: boolean;
}

/** Undefined if the process has ended, whether or not its parent has noticed. */
export function identify(pid: number): ProcessId | undefined {
  const [row] = processTable(pid);
  return row && !row.isZombie ? { pid, started: row.started } : undefined;
}

export function isAlive({ pid, started }: ProcessId): boolean {
  return identify(pid)?.started === started;
}

/**
 * Ends a process, the group that it leads and all their descendants: SIGTERM, then SIGKILL after the grace period.
 * It also clears up after a leader that has died. A process that merely reuses the pid is sent nothing.
 */
export async function endProcessTree(root: ProcessId, graceMs = 2000): Promise<void> {
  const deadline = Date.now() + graceMs;
  let members = treeOf(root, []);
  if (graceMs > 0) signal(members, 'SIGTERM', 'SIGCONT');
  // The bound is for a process stuck in the kernel, which dies when it comes out.
  while (members.length > 0 && Date.now() < deadline + 5000) {
    if (Date.now() >= deadline) signal(members, 'SIGKILL');
    await sleep(10);
    members = treeOf(root, members);
  }
}

/** `known` members stay members after their parent's death has hidden where they came from. */
function treeOf(root: ProcessId, known: ProcessId[]): ProcessRow[] {
  const table = processTable();
  const holder = table.find((row) => row.pid === root.pid);
  const ownsGroup = holder ? holder.started === root.started : root.started.startsWith(bootId());
  const isKnown = (row: ProcessRow): boolean =>
    [root, ...known].some(({ pid, started }) => pid === row.pid && started === row.started);
  const members = new Set(table.filter((row) => isKnown(row) || (ownsGroup && row.group === root.pid)));
  for (const member of members) {
    for (const row of table) if (row.parent === member.pid) members.add(row);
  }
  return [...members].filter((row) => !row.isZombie && row.pid !== process.pid);
}

function signal(members: ProcessId[], ...names: NodeJS.Signals[]): void {
  for (const { pid } of members) {
    try {
      for (const name of names) process.kill(pid, name);
    } catch {
      // It ended after the table was read.
    }
  }
}

function processTable(only?: number): ProcessRow[] {
  if (process.platform !== 'linux') return tableFromPs(only);
  const pids = only ? [only] : readdirSync('/proc').map(Number).filter(Number.isInteger);
  return pids.flatMap((pid) => {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
      // The program's name comes first, in brackets, and may itself hold spaces and brackets.
      const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      const [state, parent, group] = fields;
      return {
        pid,
        parent: Number(parent),
        group: Number(group),
        isZombie: state === 'Z',
        started: bootId() + fields[19],
      };
    } catch {
      return [];
    }
  });
}

function tableFromPs(only?: number): ProcessRow[] {
  const listing = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,pgid=,stat=,lstart='], {
    encoding: 'utf8',
    env: { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' },
  });
  const rows = [...listing.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\S+) +(.+?) *$/gm)].map(
    ([, pid, parent, group, state = '', started = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      isZombie: state.startsWith('Z'),
      started,
    }),
  );
  return only ? rows.filter((row) => row.pid === only) : rows;
}

let boot: string | undefined;

/** Linux counts start times from boot, so they repeat after a restart. */
function bootId(): string {
  boot ??=
    process.platform === 'linux' ? `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8)}:` : '';
  return boot;
}
