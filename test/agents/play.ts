// Runs a command with a scratch home in which the real programs follow the conversations of a JSON file, as
// `conversing` takes them. With REQUESTS=FILE, each request's messages are appended to that file.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { serveScript } from '../support/serve-script.js';
import { conversing } from './conversation.js';
import { setUpFor } from './programs.js';

const [file, program, ...args] = process.argv.slice(2);
const reply = conversing(JSON.parse(readFileSync(file, 'utf8')));
const server = await serveScript((request) => {
  if (process.env.REQUESTS) appendFileSync(process.env.REQUESTS, `${JSON.stringify(request.messages)}\n`);
  return reply(request);
});
const { home, env } = setUpFor(server.url);
const HOME = mkdtempSync(join(tmpdir(), 'agents-home-'));
for (const [name, text] of Object.entries(home)) {
  mkdirSync(dirname(join(HOME, name)), { recursive: true });
  writeFileSync(join(HOME, name), text);
}
const child = spawn(program, args, { stdio: 'inherit', env: { PATH: process.env.PATH, HOME, ...env } });
const [status] = await once(child, 'exit');
server.close();
rmSync(HOME, { recursive: true, force: true, maxRetries: 5 });
process.exit(status ?? 1);
