import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type CallToolResult, type ContentBlock, ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';
import type { ToolOffer } from '../models/model.js';
import { Fault, type FaultKind, messageOf } from '../system/errors.js';
import { t } from '../system/language.js';
import { endProcessTree, identify, markedEnvironment, type ProcessId } from '../system/processes.js';
import { redact } from '../system/secrets.js';
import { clip, oneLine } from '../system/text.js';
import { openStopper } from '../system/time-limit.js';
import { expandHome, PROGRAM, packageVersion } from '../workspace/paths.js';
import { requireVariable, type Settings } from '../workspace/settings.js';

export type McpServerSettings = Settings['mcp_servers'][string];

export interface McpConnection {
  offers: ToolOffer[];
  call(tool: string, args: unknown, signal?: AbortSignal): Promise<string>;
  isUsable(): boolean;
  close(): Promise<void>;
}

const MAX_TOOLS = 1000;
const MAX_REPLY_LENGTH = 4_000_000;

/** Starts or reaches a server and lists its tools. */
export async function connectServer(server: {
  name: string;
  settings: McpServerSettings;
  cwd: string;
  onListed(offers: ToolOffer[]): void;
  signal: AbortSignal;
}): Promise<McpConnection> {
  const { settings } = server;
  const label = t`MCP server ${server.name}`;
  const timeout = settings.timeout_seconds * 1000;
  const link = settings.url ? httpLink(settings.url, settings, label) : stdioLink(settings, server.cwd, label);
  const client = new Client({ name: PROGRAM, version: packageVersion() });
  let isLost = false;
  client.onclose = () => {
    isLost = true;
  };
  const close = (): Promise<void> => link.close(client);
  const explain = (error: unknown): string =>
    redact(clip(oneLine(`${messageOf((error as Error).cause ?? error)} ${link.stderrTail()}`), 1500));

  let offers: ToolOffer[];
  try {
    offers = await withOwnSignal(server.signal, async (signal) => {
      await client.connect(link.transport, { timeout, signal });
      return listOffers(client, { timeout, signal });
    });
    server.onListed(offers);
  } catch (error) {
    await close();
    server.signal.throwIfAborted();
    const message = t`${label} (${settings.command ?? settings.url}) did not start: ${explain(error)}`;
    const kind = settings.url ? httpFaultKind(error) : 'permanent';
    throw new Fault(kind, t`${message}\nCheck mcp_servers.${server.name} in orchestrator.yaml.`, { cause: error });
  }

  async function call(tool: string, args: unknown, outer?: AbortSignal): Promise<string> {
    let result: CallToolResult;
    try {
      const params = { name: tool, arguments: args as Record<string, unknown> };
      result = (await withOwnSignal(outer, (signal) =>
        client.callTool(params, undefined, { timeout, signal }),
      )) as CallToolResult;
    } catch (error) {
      outer?.throwIfAborted();
      // A server that restarted has forgotten our session, and says so with 400 or 404.
      const isForgotten = error instanceof StreamableHTTPError && (error.code === 400 || error.code === 404);
      isLost ||= isForgotten;
      const kind = settings.url && !isForgotten ? httpFaultKind(error) : 'other';
      throw new Fault(kind, t`${label}: ${tool} failed: ${explain(error)}`, { cause: error });
    }
    const text = result.content.map(textOf).join('\n') || JSON.stringify(result.structuredContent) || 'Done.';
    const reply = redact(clip(text, MAX_REPLY_LENGTH));
    if (result.isError) throw new Fault('other', t`${label}: ${tool} failed: ${reply}`);
    return reply;
  }

  return { offers, call, close, isUsable: () => !isLost };
}

/** Gives each request a signal of its own. The SDK never removes its listener, and would cancel finished requests. */
async function withOwnSignal<T>(
  outer: AbortSignal | undefined,
  request: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  outer?.throwIfAborted();
  const { signal, close } = openStopper(outer);
  return request(signal).finally(close);
}

async function listOffers(client: Client, options: { timeout: number; signal: AbortSignal }): Promise<ToolOffer[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const offers: ToolOffer[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages === 0 || cursor; pages++) {
    if (Math.max(pages, offers.length) > MAX_TOOLS) throw new Error(t`it lists more than ${MAX_TOOLS} tools.`);
    const page = await client.listTools({ cursor }, options);
    for (const { name, description = '', inputSchema, execution } of page.tools) {
      const { $schema: _, ...schema } = inputSchema;
      // A tool that requires MCP tasks cannot be called directly. Some model servers require `properties`.
      if (execution?.taskSupport !== 'required')
        offers.push({ name, description, parameters: { properties: {}, ...schema } });
    }
    cursor = page.nextCursor;
  }
  return offers;
}

function textOf(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `${block.name} <${block.uri}>`;
  if (block.type !== 'resource') return `[${block.mimeType} content, not shown]`;
  return 'text' in block.resource ? block.resource.text : `[binary content of ${block.resource.uri}, not shown]`;
}

function httpFaultKind(error: unknown): FaultKind {
  if (error instanceof McpError) return error.code === ErrorCode.RequestTimeout ? 'network' : 'other';
  if (!(error instanceof StreamableHTTPError)) return 'network';
  const status = error.code ?? 0;
  return status >= 500 || status === 408 || status === 429 ? 'network' : 'permanent';
}

interface Link {
  transport: Transport;
  /** The end of what the server printed, which usually says why it died. */
  stderrTail(): string;
  close(client: Client): Promise<void>;
}

const atMostOneSecond = (work: Promise<void>): Promise<void> =>
  Promise.race([work.catch(() => {}), sleep(1000, undefined, { ref: false })]);

function httpLink(url: string, { api_key_env }: McpServerSettings, label: string): Link {
  const headers = api_key_env ? { authorization: `Bearer ${requireVariable(api_key_env, label)}` } : undefined;
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  return {
    transport,
    stderrTail: () => '',
    async close(client) {
      await atMostOneSecond(transport.terminateSession());
      await client.close();
    },
  };
}

function stdioLink({ command = '', args, env, pass_env }: McpServerSettings, cwd: string, label: string): Link {
  let started: ProcessId | undefined;
  class TrackedTransport extends StdioClientTransport {
    override async start(): Promise<void> {
      await super.start();
      started = this.pid ? identify(this.pid) : undefined;
    }
  }
  const transport = new TrackedTransport({
    command: expandHome(command),
    args: args.map(expandHome),
    env: markedEnvironment({
      ...env,
      ...Object.fromEntries(pass_env.map((name) => [name, requireVariable(name, label)])),
    }),
    cwd,
    stderr: 'pipe',
  });
  let printed = '';
  transport.stderr?.on('data', (chunk) => {
    printed = redact(printed + chunk).slice(-1000);
  });
  return {
    transport,
    stderrTail: () => printed && t`It printed: ${printed}`,
    async close(client) {
      // Closing stdin asks the server to exit. The SDK would then kill only `npx`, and not the server under it.
      await atMostOneSecond(client.close());
      if (started) await endProcessTree(started, 1000);
    },
  };
}
