// Preloaded into a command, to leave what it used in a file. A subagent ends by SIGKILL and so can save nothing, but
// Linux adds a child's processor time and writes to those of the parent that reaps it.
const { writeFileSync } = require('node:fs');
const { memoryOf, numbersIn, processorMs, readTree } = require('./proc.cjs');

process.on('exit', () => {
  const tree = readTree(process.pid, (pid) => ({ ...processorMs(pid), ...numbersIn(pid, 'io') }));
  if (tree.length === 0) throw new Error('/proc has no `io` or no `children` for this process.');
  const total = (name) => tree.reduce((sum, numbers) => sum + numbers[name], 0);
  const usage = {
    // Of this process alone.
    megabytes: memoryOf(process.pid).peak,
    processorMs: total('own') + total('reaped'),
    bytesToWriteCalls: total('wchar'),
    bytesToDisk: total('write_bytes'),
  };
  writeFileSync('usage.json', JSON.stringify(usage));
});
