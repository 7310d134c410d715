// Preloaded into a process, to leave its peak resident size, in kB, in a file. `maxRSS` would count its parent's too.
const { readFileSync, writeFileSync } = require('node:fs');

process.on('exit', () => {
  writeFileSync('peak-memory', /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]);
});
