import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { offerOf } from '../models/model.js';
import { replaceFile } from '../system/durable.js';
import { Fault, InputError, messageOf } from '../system/errors.js';
import { joinNames } from '../system/joining.js';
import { t } from '../system/language.js';
import { Lease } from '../system/lease.js';
import { redact } from '../system/secrets.js';
import type { Workspace } from '../workspace/paths.js';
import { fitArguments, offersSchema, type Tool } from './tool.js';

// A program that uses us as a library lends its own functions to the subagents, which are other processes. It listens on
// loopback, and leaves the port and a token in a file that only its user can read.

const LOOPBACK = '127.0.0.1';
const RECHECK_MS = 250;

const loanSchema = z.object({
  offers: offersSchema,
  lender: z.object({ pid: z.int(), port: z.int(), token: z.string() }).optional(),
});
type Loan = z.infer<typeof loanSchema>;

const callSchema = z.object({ name: z.string(), args: z.unknown() });
const replySchema = z.union([z.object({ text: z.string() }), z.object({ error: z.string() })]);

interface Scope {
  workspace: Workspace;
  project: string;
}

/** Serves the tools while `work` runs. The project then requires them until it is run with an empty list. */
export async function lendTools<T>(scope: Scope, tools: Tool[], work: () => Promise<T>): Promise<T> {
  if (tools.length === 0) {
    rmSync(loanFile(scope), { force: true });
    return work();
  }
  const lease = lenderLease(scope);
  if (!lease.take()) {
    throw new InputError(t`${scope.project} is already running with the tools of process ${lease.lastOwner()?.pid}.`);
  }
  const offers = tools.map(offerOf);
  const write = (loan: Loan): void => replaceFile(loanFile(scope), JSON.stringify(loan), 0o600);
  const token = randomUUID();
  const server = createServer(async (incoming, outgoing) => {
    if (incoming.headers.authorization !== token) return void outgoing.writeHead(403).end();
    const gone = new AbortController();
    outgoing.once('close', () => outgoing.writableEnded || gone.abort());
    outgoing.end(JSON.stringify(await serveCall(incoming, tools, gone.signal)));
  });
  try {
    await once(server.listen(0, LOOPBACK), 'listening');
    write({ offers, lender: { pid: process.pid, port: (server.address() as AddressInfo).port, token } });
    return await work();
  } finally {
    server.close().closeAllConnections();
    lease.release();
    write({ offers });
  }
}

async function serveCall(incoming: IncomingMessage, tools: Tool[], signal: AbortSignal): Promise<object> {
  try {
    const { name, args } = callSchema.parse(await json(incoming));
    const tool = tools.find((one) => one.name === name);
    return tool ? { text: await tool.run(args, signal) } : { error: t`${name} is no longer lent.` };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

export function needsLentTools(scope: Scope): boolean {
  return existsSync(loanFile(scope));
}

/** The lent tools, for a subagent. Throws if the project requires them and their program is not running. */
export function borrowTools(scope: Scope): Map<string, Tool> {
  const loan = readLoan(scope);
  if (loan && !liveLender(scope)) {
    const names = joinNames(loan.offers.map(({ name }) => name));
    throw new Fault('permanent', t`It needs tools (${names}) from a program that is not running. Retry it from there.`);
  }
  const tools = (loan?.offers ?? []).map(
    (offer): Tool => ({
      ...offer,
      run: (args, signal) => call(scope, { name: offer.name, args: fitArguments(args, offer.parameters) }, signal),
    }),
  );
  return new Map(tools.map((tool) => [tool.name, tool]));
}

/** If the lender was killed, this waits for it to be restarted, until the hop times out. */
async function call(scope: Scope, body: z.infer<typeof callSchema>, signal?: AbortSignal): Promise<string> {
  for (;;) {
    const lender = liveLender(scope);
    const reply = lender && (await post(lender, body, signal).catch(() => undefined));
    if (reply && 'text' in reply) return redact(reply.text);
    if (reply) throw new Fault('other', t`${body.name} failed: ${redact(reply.error)}`);
    await sleep(RECHECK_MS, undefined, { signal }).catch(() => signal?.throwIfAborted());
  }
}

/** Not `fetch`, which gives up on a reply after five minutes. */
async function post(
  { port, token }: NonNullable<Loan['lender']>,
  body: object,
  signal?: AbortSignal,
): Promise<z.infer<typeof replySchema>> {
  const headers = { authorization: token };
  const outgoing = request({ host: LOOPBACK, port, method: 'POST', headers, agent: false, signal });
  const [incoming] = await once(outgoing.on('error', () => {}).end(JSON.stringify(body)), 'response');
  return replySchema.parse(await json(incoming));
}

/** Checks the lease, because a dead lender's port may have been reused. */
function liveLender(scope: Scope): Loan['lender'] {
  const lender = readLoan(scope)?.lender;
  return lender && lender.pid === lenderLease(scope).liveOwner()?.pid ? lender : undefined;
}

function readLoan(scope: Scope): Loan | undefined {
  const file = loanFile(scope);
  return existsSync(file) ? loanSchema.parse(JSON.parse(readFileSync(file, 'utf8'))) : undefined;
}

function loanFile({ workspace, project }: Scope): string {
  return join(workspace.run, 'lent-tools', `${project}.json`);
}

function lenderLease({ workspace, project }: Scope): Lease {
  return Lease.on(workspace, 'lender', project);
}
