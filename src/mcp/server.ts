import { finished } from 'node:stream/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { PROGRAM, packageVersion, type Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import { addCleanup } from './cleanup.js';
import { addContextTools } from './context-tools.js';
import { Desk } from './desk.js';
import { addLineTools } from './line-tools.js';
import { addMerge } from './merge.js';
import { addMetaInvoke } from './meta-invoke.js';
import { addProjectTools } from './project-tools.js';

/** Serves until the client goes. Subagents and their supervisor are processes of their own, and go on. */
export async function serve(workspace: Workspace): Promise<void> {
  // Libraries log to stdout, where one stray line would break the protocol.
  globalThis.console = new console.Console(process.stderr);
  const desk = boardDesk(workspace);
  await desk.server.connect(new StdioServerTransport());
  await finished(process.stdin).catch(() => {});
  await desk.leave();
  await new Promise((resolve) => process.stdout.write('', resolve));
}

function boardDesk(workspace: Workspace): Desk {
  const instructions = fillTemplate('hosts/mcp-instructions.md', {});
  const desk = new Desk(new McpServer({ name: PROGRAM, version: packageVersion() }, { instructions }), workspace);
  for (const add of [addProjectTools, addMerge, addCleanup, addContextTools, addLineTools, addMetaInvoke]) add(desk);
  return desk;
}
