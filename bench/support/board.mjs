import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { interleaved, timed } from './timing.mjs';

const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const USAGE_AT_EXIT = fileURLToPath(new URL('usage-at-exit.cjs', import.meta.url));

export const BARE_NODE = '`node -e 0`';

/** A workspace of its own under `parent`, with the built program pointed at it. */
export class Board {
  constructor(parent, env = {}) {
    this.folder = mkdtempSync(join(parent, 'board-'));
    this.workspace = join(this.folder, 'workspace');
    // Built from nothing: no real key is used, and no NODE_EXTRA_CA_CERTS slows the baseline.
    this.env = { PATH: process.env.PATH, HOME: this.folder, OPENCLAW_WORKSPACE_DIR: this.workspace, ...env };
  }

  /** An object is written as JSON, which is YAML too. */
  write(name, content) {
    const file = join(this.folder, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  }

  read(name) {
    return readFileSync(join(this.folder, name), 'utf8');
  }

  /** Gives the subtasks, with their ids and files. */
  async plan(subtasks, fields = {}) {
    this.write('plan.json', { project: 'bench', goal: 'List the items', ...fields, subtasks });
    return (await this.json('tasks', 'plan', '--file', 'plan.json')).subtasks;
  }

  /** `ended` gives what it printed, and rejects unless it exits with 0: a run that failed has no figure. */
  start(args, { stdin = '', program = process.execPath, node = [CLI] } = {}) {
    const child = spawn(program, [...node, ...args], { cwd: this.folder, env: this.env });
    child.stdin.on('error', () => {}).end(stdin);
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]).then(
      ([stdout, stderr, [code]]) => {
        if (code !== 0) throw new Error(`${args.join(' ')}: exit ${code}\n${(stderr + stdout).slice(-2000)}`);
        return { stdout, stderr };
      },
    );
    return { child, ended };
  }

  run(...args) {
    return this.start(args).ended;
  }

  async json(...args) {
    return JSON.parse((await this.run(...args, '--json')).stdout);
  }

  /** As `start`, and `ended` also gives what `usage-at-exit.cjs` saved. */
  startWeighed(args) {
    const { child, ended } = this.start(args, { node: ['--require', USAGE_AT_EXIT, CLI] });
    return { child, ended: ended.then((printed) => ({ ...printed, ...JSON.parse(this.read('usage.json')) })) };
  }

  runWeighed(...args) {
    return this.startWeighed(args).ended;
  }

  /** The milliseconds that Node takes to start and end, as the median of some tries. */
  async bareNode(tries = 1) {
    const start = () => timed(() => this.start([], { node: ['-e', '0'] }).ended);
    return (await interleaved(tries, { start })).start;
  }

  /** Of all the subtasks' journals. */
  records() {
    const folder = join(this.workspace, 'journals');
    const lines = readdirSync(folder).flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n'));
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }
}

export function metaSkill(name, steps, fields = {}) {
  const front = { name, description: name, kind: 'meta', final_text_mode: 'raw', ...fields, composition: { steps } };
  return `---\n${JSON.stringify(front)}\n---\n`;
}

/** Plans independent subtasks, each a MetaSkill whose one step gives one item. */
export function planOneSteps(board, count) {
  const step = { id: 'emit', kind: 'tool_call', tool: 'emit_text', tool_args: { text: '- {{ input }}: found' } };
  board.write('workspace/skills/one-step/SKILL.md', metaSkill('one-step', [step]));
  const subtask = (_, index) => ({ name: `part-${index}`, goal: `item ${index}`, skill: 'one-step', resources: [] });
  return board.plan(Array.from({ length: count }, subtask));
}

/** A `command` for the shell, in which `tag WORD` writes the return tag. */
export function shell(source) {
  return ['sh', '-c', `tag() { printf '## Subagent Return\\ntag: %s\\n' "$1" > "$OPENCLAW_STATUS_FILE"; }; ${source}`];
}
