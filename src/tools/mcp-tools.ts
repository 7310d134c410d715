import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { ToolOffer } from '../models/model.js';
import { digestOf } from '../system/digest.js';
import { replaceFile } from '../system/durable.js';
import { Fault } from '../system/errors.js';
import { joinNames } from '../system/joining.js';
import { t } from '../system/language.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import type { McpConnection, McpServerSettings } from './mcp-connection.js';
import { fitArguments, offersSchema, type Tool } from './tool.js';

const LISTING_LIFE_MS = 60 * 60 * 1000;

/** The tools of every MCP server in the settings, under names that are not among `taken`. */
export async function openMcpTools(
  { workspace, settings }: { workspace: Workspace; settings: Settings },
  taken: string[],
): Promise<{ tools: Tool[]; close(): Promise<void> }> {
  const servers = Object.entries(settings.mcp_servers).map(([name, server]) => new Server(name, server, workspace));
  const close = async (): Promise<void> => void (await Promise.all(servers.map((server) => server.close())));
  try {
    const listings = servers.map(async (server) => (await server.offers()).map((offer) => ({ server, offer })));
    const offers = (await Promise.all(listings)).flat();
    const claims = [...taken, ...offers.map(({ offer }) => offer.name)];
    const used = new Set(claims);
    const tools = offers.map(({ server, offer }): Tool => {
      const isFree = VALID_NAME.test(offer.name) && claims.indexOf(offer.name) === claims.lastIndexOf(offer.name);
      const name = isFree ? offer.name : qualifiedName(`${server.name}__${offer.name}`, used);
      used.add(name);
      return {
        ...offer,
        name,
        run: (args, signal) => server.call(offer.name, fitArguments(args, offer.parameters), signal),
      };
    });
    return { tools, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** What Chat Completions accepts. */
const VALID_NAME = /^[\w-]{1,64}$/;

function qualifiedName(full: string, used: Set<string>): string {
  const plain = full.replace(/[^\w-]/g, '_');
  return VALID_NAME.test(plain) && !used.has(plain) ? plain : `${plain.slice(0, 55)}_${digestOf(full).slice(0, 8)}`;
}

/** One MCP server. Its tool list is cached on disk, so a hop that calls no tool neither starts it nor loads the SDK. */
class Server {
  private readonly listingFile: string;
  private readonly closing = new AbortController();
  private connection: Promise<McpConnection> | undefined;

  constructor(
    readonly name: string,
    private readonly settings: McpServerSettings,
    private readonly workspace: Workspace,
  ) {
    this.listingFile = join(workspace.run, 'mcp', `${digestOf(JSON.stringify(settings))}.json`);
  }

  async offers(): Promise<ToolOffer[]> {
    const wanted = this.settings.tools;
    const lacking = (listing: ToolOffer[]): string[] =>
      wanted?.filter((name) => !listing.some((tool) => tool.name === name)) ?? [];
    const kept = this.keptListing();
    const listing = kept && lacking(kept).length === 0 ? kept : (await this.connect()).offers;
    if (lacking(listing).length > 0) {
      const names = joinNames(listing.map(({ name }) => name));
      throw new Fault(
        'permanent',
        t`mcp_servers.${this.name}.tools: it has no ${joinNames(lacking(listing))}. It has: ${names}.`,
      );
    }
    return listing.filter(({ name }) => wanted?.includes(name) ?? true);
  }

  async call(tool: string, args: unknown, signal?: AbortSignal): Promise<string> {
    signal?.throwIfAborted();
    return (await this.connect(signal)).call(tool, args, signal);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.connection?.then(
      (connection) => connection.close(),
      () => {},
    );
  }

  /** Connects, or reuses the open connection. Calls are serialised, and a lost connection is replaced. */
  private connect(signal?: AbortSignal): Promise<McpConnection> {
    this.closing.signal.throwIfAborted();
    const previous = this.connection?.catch(() => undefined);
    this.connection = (async () => {
      const open = await previous;
      if (open?.isUsable()) return open;
      await open?.close();
      const { connectServer } = await import('./mcp-connection.js');
      return connectServer({
        name: this.name,
        settings: this.settings,
        cwd: this.workspace.root,
        onListed: (offers) => replaceFile(this.listingFile, JSON.stringify(offers)),
        signal: AbortSignal.any([this.closing.signal, ...(signal ? [signal] : [])]),
      });
    })();
    return this.connection;
  }

  private keptListing(): ToolOffer[] | undefined {
    try {
      if (Math.abs(Date.now() - statSync(this.listingFile).mtimeMs) > LISTING_LIFE_MS) return undefined;
      return offersSchema.parse(JSON.parse(readFileSync(this.listingFile, 'utf8')));
    } catch {
      return undefined;
    }
  }
}
