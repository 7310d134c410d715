// What Linux's /proc says about a process.
const { readFileSync } = require('node:fs');

/** The unit of the times in /proc. */
const TICK_MS = 10;

/** User and system time. `reaped` is that of the children that it has waited for, and of theirs. */
function processorMs(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const [user, system, childUser, childSystem] = stat.split(') ').at(-1).split(' ').slice(11, 15).map(Number);
  return { own: (user + system) * TICK_MS, reaped: (childUser + childSystem) * TICK_MS };
}

/** The numbers in a file of `name: number` rows, such as `status` or `io`. */
function numbersIn(pid, file) {
  const rows = readFileSync(`/proc/${pid}/${file}`, 'utf8').matchAll(/^(\w+):\s*(\d+)/gm);
  return Object.fromEntries(Array.from(rows, ([, name, number]) => [name, Number(number)]));
}

/** Resident sizes in MB, which are 0 for a process that is exiting. `peak` is not `maxRSS`, which counts its parent's too. */
function memoryOf(pid) {
  const { VmHWM = 0, RssAnon = 0, RssShmem = 0, RssFile = 0 } = numbersIn(pid, 'status');
  const megabytes = (kibibytes) => (kibibytes * 1024) / 1e6;
  return { peak: megabytes(VmHWM), own: megabytes(RssAnon + RssShmem), mapped: megabytes(RssFile) };
}

/** `read(pid)` of a process and of each of its descendants, detached or not. One that ends meanwhile is left out. */
function readTree(pid, read) {
  try {
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    return [read(pid), ...children.flatMap((child) => readTree(child, read))];
  } catch (error) {
    if (error.code !== 'ENOENT' && error.code !== 'ESRCH') throw error;
    return [];
  }
}

module.exports = { memoryOf, numbersIn, processorMs, readTree };
