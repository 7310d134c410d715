import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from './errors.js';

/** Every descendant inherits this variable, so even a daemon that left its parent and group can be found. */
const MARKS = 'OPENCLAW_TASKS_MARKS';

/** From SIGTERM to SIGKILL. */
export const STOP_GRACE_MS = 2000;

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

let self: ProcessId | undefined;

export function thisProcess(): ProcessId {
  self ??= identify(process.pid) as ProcessId;
  return self;
}

export function isAlive({ pid, started }: ProcessId): boolean {
  return identify(pid)?.started === started;
}

export function isSameProcess(a: ProcessId, b: ProcessId): boolean {
  return a.pid === b.pid && a.started === b.started;
}

/** Whether this process descends from that one, or bears its mark. */
export function wasStartedBy(ancestor: ProcessId): boolean {
  for (let [row] = processTable(process.pid); row && row.parent > 0; [row] = processTable(row.parent)) {
    if (row.parent === ancestor.pid || row.group === ancestor.pid) return true;
  }
  return process.env[MARKS]?.split(' ').includes(markOf(ancestor)) ?? false;
}

/** The environment for a program, marked as this process's and, if one is given, with a mark of its own. */
export function markedEnvironment<Env extends NodeJS.ProcessEnv>(env: Env, mark?: string): Env {
  return { ...env, [MARKS]: [process.env[MARKS], markOf(thisProcess()), mark].filter(Boolean).join(' ') };
}

/**
 * Ends a process that is alive or was a moment ago, the group that it leads, whatever bears its mark, and all their
 * descendants: SIGTERM, then SIGKILL after the grace period. A process that merely reuses the pid is sent nothing.
 */
export function endProcessTree(root: ProcessId, graceMs = STOP_GRACE_MS, mark = markOf(root)): Promise<void> {
  return end({ root, mark, withGroup: true }, graceMs);
}

/** Ends what a dead process left running. Its process group id may have been reused since. */
export function endOrphans(dead: ProcessId): Promise<void> {
  return end({ root: dead, mark: markOf(dead), withGroup: process.platform !== 'linux' }, 0);
}

/** Blocks the event loop until all descendants of this process have ended, or the time is up. */
export function outlastDescendants(limitMs: number): void {
  const root = thisProcess();
  const deadline = performance.now() + limitMs;
  while (performance.now() < deadline && membersOf({ root, mark: markOf(root), withGroup: true }, []).length > 0)
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
}

interface Tree {
  root: ProcessId;
  mark: string;
  withGroup: boolean;
}

async function end(tree: Tree, graceMs: number): Promise<void> {
  const deadline = performance.now() + graceMs;
  let members = membersOf(tree, []);
  if (graceMs > 0) signal(members, 'SIGTERM', 'SIGCONT');
  // The limit on kills is for a process stuck in a system call, which dies when the call returns.
  for (let kills = 0; members.length > 0 && kills < 500; members = membersOf(tree, members)) {
    if (performance.now() >= deadline) {
      signal(members, 'SIGKILL');
      kills++;
    }
    await sleep(10);
  }
}

/** The processes of a tree. `known` ones stay in it even after their parent has died. */
function membersOf({ root, mark, withGroup }: Tree, known: ProcessId[]): ProcessRow[] {
  const table = processTable().filter((row) => !row.isZombie || row.pid === root.pid);
  const holder = table.find((row) => row.pid === root.pid);
  const ownsGroup = withGroup && (holder ? holder.started === root.started : root.started.startsWith(bootId()));
  const isMember = (row: ProcessRow): boolean =>
    [root, ...known].some((one) => isSameProcess(one, row)) ||
    (ownsGroup && row.group === root.pid) ||
    (ticksOf(row) >= ticksOf(root) && marksOf(row.pid).includes(mark));
  const members = new Set(table.filter(isMember));
  for (const member of members) {
    for (const row of table) if (row.parent === member.pid) members.add(row);
  }
  return [...members].filter((row) => !row.isZombie && row.pid !== process.pid);
}

function markOf({ pid, started }: ProcessId): string {
  return `${pid}@${started.replaceAll(' ', '_')}`;
}

/** The start time in ticks since boot. NaN on other systems than Linux, where marks cannot be read anyway. */
function ticksOf({ started }: ProcessId): number {
  return Number(started.slice(bootId().length));
}

function marksOf(pid: number): string[] {
  const variables = readProcFile(pid, 'environ')?.split('\0');
  return variables?.find((variable) => variable.startsWith(`${MARKS}=`))?.split(/[= ]/) ?? [];
}

/** Undefined if the process is gone or hidden. Other errors throw, so they are not mistaken for its death. */
function readProcFile(pid: number, name: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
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
    const stat = readProcFile(pid, 'stat');
    if (!stat) return [];
    // The program's name comes first, in brackets, and may itself hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [state, parent, group] = fields;
    const isZombie = state === 'Z' || state === 'X';
    return { pid, parent: Number(parent), group: Number(group), isZombie, started: bootId() + fields[19] };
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
export function bootId(): string {
  boot ??=
    process.platform === 'linux' ? `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8)}:` : '';
  return boot;
}
