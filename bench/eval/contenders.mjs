// Each contender reaches the model through the same relay, which adds up the tokens that the server reports.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { Agent, fetch } from 'undici';

const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
/** A local model may take many minutes over one long prompt. */
const patient = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/** Gives `work` the variables that lead to the model, and adds its calls and tokens to the row that it gives. */
export async function metered(folder, by, work) {
  const used = { calls: 0, input: 0, output: 0 };
  const server = createServer(async (incoming, outgoing) => {
    const body = await readText(incoming);
    const headers = { 'content-type': 'application/json', authorization: incoming.headers.authorization ?? '' };
    const url = `${process.env.OPENAI_BASE_URL.replace(/\/$/, '')}/chat/completions`;
    const response = await fetch(url, { method: 'POST', body, headers, dispatcher: patient });
    const reply = await response.text();
    const { usage, choices } = response.ok ? JSON.parse(reply) : {};
    used.calls++;
    used.input += usage?.prompt_tokens ?? 0;
    used.output += usage?.completion_tokens ?? 0;
    appendFileSync(join(folder, 'calls.jsonl'), `${JSON.stringify({ by, ...JSON.parse(body), usage, choices })}\n`);
    outgoing.writeHead(response.status, { 'content-type': 'application/json' }).end(reply);
  });
  server.requestTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const OPENAI_BASE_URL = `http://127.0.0.1:${server.address().port}/v1`;
  try {
    const score = await work({ OPENAI_API_KEY: 'none', ...process.env, OPENAI_BASE_URL });
    return { by, score, ...used };
  } finally {
    server.closeAllConnections();
    server.close();
  }
}

export function runProgram(program, args, options) {
  return new Promise((resolve, reject) => {
    execFile(program, args, { maxBuffer: 2 ** 28, ...options }, (error, stdout, stderr) =>
      // 3 is a result with gaps.
      error && error.code !== 3 ? reject(new Error(`${error.message}\n${stderr}`)) : resolve(stdout),
    );
  });
}

/** `tasks ARGS…`. One call at a time, or a local server would let the others time out. The relay reads whole replies. */
export async function tasks(folder, env, ...args) {
  const settings = { model: { parallel: 1, stream: false, context_tokens: Number(env.EVAL_CONTEXT_TOKENS ?? 8192) } };
  writeFileSync(join(folder, 'orchestrator.yaml'), JSON.stringify(settings));
  const argv = [CLI, '--workspace', folder, 'tasks', ...args, '--json'];
  return JSON.parse(await runProgram(process.execPath, argv, { cwd: folder, env }));
}

/** The whole input and the goal in one request. The reply is held to `properties`, so that code can score it. */
export async function inOnePrompt(env, content, properties) {
  const schema = objectOf(properties);
  const response = await fetch(`${env.OPENAI_BASE_URL}/chat/completions`, {
    method: 'POST',
    dispatcher: patient,
    headers: { authorization: `Bearer ${env.OPENAI_API_KEY}` },
    body: JSON.stringify({
      model: env.OPENCLAW_MODEL,
      messages: [{ role: 'user', content: `${content}\n\nReply with JSON that fits: ${JSON.stringify(schema)}` }],
      temperature: 0,
      response_format: { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } },
    }),
  });
  if (!response.ok) throw new Error(`The model refused the whole input: ${await response.text()}`);
  return JSON.parse((await response.json()).choices[0].message.content);
}

export function objectOf(properties) {
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}
