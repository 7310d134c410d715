import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { serveScript } from '../support/serve-script.js';
import { listCommands, runCommands } from './commands.js';
import { acceptedBy, fieldsOf, neededBy } from './facts.js';
import { FILES } from './files.js';
import { callTools } from './tools.js';

const run = promisify(execFile);

/**
 * Uses the built package in `root` through each of its doors, in the empty folder `dir`, and gives what it `offers` and
 * the keys that its schemas `need`. `here` may run a command without starting a process.
 */
export async function surfaceOf({ root, dir, libraryUser, here }) {
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const bin = join(root, manifest.bin.openclaw);
  const surface = { offers: {}, needs: {} };
  const offer = (name, facts) => Object.assign(surface.offers, { [name]: [...new Set(facts)].sort() });
  const need = (needs) => Object.assign(surface.needs, needs);
  const model = await serveScript(reply);
  try {
    const box = await furnished(dir, model.env);
    const start = (args, env) => spawn(process.execPath, [bin, ...args], { cwd: dir, env: { ...box.env, ...env } });
    async function cli(args, { stdin, env } = {}) {
      if (here && stdin === undefined) return here({ dir, env: { ...box.env, ...env } }, args);
      const child = start(args, env);
      child.stdin.on('error', () => {}).end(stdin);
      const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, 'close'), text(child.stderr)]);
      return { code, stdout };
    }
    const user = { box, bin, cli, start, offer, need, url: model.url };

    const planSchema = JSON.parse(readFileSync(join(root, 'docs/plan.schema.json'), 'utf8'));
    offer('plan', acceptedBy(planSchema));
    need(neededBy(planSchema, 'plan'));
    await listCommands(user);
    await runCommands(user);

    const { types, default: library } = manifest.exports['.'];
    const declared = readFileSync(join(root, types), 'utf8').matchAll(/^export (?:declare )?\w+ (\w+)/gm);
    offer('package', [...Object.keys(manifest.bin), ...Object.keys(manifest.exports)]);
    offer(
      'library: declared',
      Array.from(declared, ([, name]) => name),
    );
    const used = await run(process.execPath, [libraryUser, join(root, library)], { cwd: dir, env: box.env });
    for (const [name, result] of Object.entries(JSON.parse(used.stdout))) offer(`library: ${name}`, fieldsOf(result));

    await callTools(user);
    return surface;
  } finally {
    model.close();
  }
}

function reply({ text, tools = [], messages }) {
  if (text.includes('You are a reviewer')) return '{"score": 90, "reason": "Fine."}';
  const isToLookUp = tools.some((tool) => tool.function.name === 'look_up') && messages.at(-1).role !== 'tool';
  return isToLookUp ? { calls: [{ name: 'look_up', args: { bird: 'heron' } }] } : '- heron: "A heron"';
}

async function furnished(dir, modelEnv) {
  const path = (name) => join(dir, name);
  const identity = { GIT_AUTHOR_NAME: 'A', GIT_AUTHOR_EMAIL: 'a@example.com' };
  const box = {
    dir,
    path,
    env: {
      ...modelEnv,
      ...{ ...identity, GIT_COMMITTER_NAME: 'A', GIT_COMMITTER_EMAIL: 'a@example.com' },
      PATH: path('bin') + delimiter + process.env.PATH,
      HOME: path('home'),
      OPENCLAW_WORKSPACE_DIR: path('workspace'),
    },
    read: (name) => readFileSync(path(name), 'utf8'),
    write(name, content) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), typeof content === 'string' ? content : JSON.stringify(content));
    },
  };
  for (const [name, content] of Object.entries(FILES)) box.write(name, content);
  chmodSync(path('bin/crontab'), 0o755);
  utimesSync(path('store/orphan.jsonl'), 0, 0);
  await run('sh', ['-c', 'git init -qb main && git add . && git commit -qm Start'], {
    cwd: path('repo'),
    env: box.env,
  });
  return box;
}
