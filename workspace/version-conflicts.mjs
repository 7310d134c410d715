// A subagent can be any program. This one reads the data of the subtask that it depends on, and reports through the CLI.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const { OPENCLAW_TASK_ID: id, OPENCLAW_DEPENDENCY_FILES: dataFile } = process.env;
const tasks = (args, input) => execFileSync('openclaw-tasks', ['tasks', ...args], { input });

const majorsByName = new Map();
for (const [, name, major] of readFileSync(dataFile, 'utf8').matchAll(/^- (\S+): [\^~]?(0\.\d+|\d+)[\d.]*$/gm)) {
  majorsByName.set(name, (majorsByName.get(name) ?? new Set()).add(major));
}
const rows = [...majorsByName]
  .filter(([, majors]) => majors.size > 1)
  .map(([name, majors]) => `| ${name} | ${[...majors].sort((a, b) => a - b).join(', ')} |`)
  .sort();

const table = ['| Package | Major versions required |', '|---|---|', ...rows].join('\n');
tasks(['append', id, '--unit', 'table'], `${rows.length} packages need more than one copy installed.\n\n${table}`);
tasks(['return', id, '--tag', 'done']);
