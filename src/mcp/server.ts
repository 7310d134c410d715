import { finished } from 'node:stream/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { PROGRAM, packageVersion, type Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import { addCleanup } from './cleanup.js';
import { addContextTools } from './context-tools.js';
import { addMerge } from './merge.js';
import { addMetaInvoke } from './meta-invoke.js';
import { addProjectTools } from './project-tools.js';
import { addResultTools } from './result-tools.js';
import { addSubtaskTools } from './subtask-tools.js';
import { ToolServer } from './tool-server.js';

/** Serves until the client disconnects. Supervisors and subagents are separate processes, and keep running. */
export async function serve(workspace: Workspace): Promise<void> {
  // Libraries log to stdout, where one stray line would break the protocol.
  globalThis.console = new console.Console(process.stderr);
  const instructions = fillTemplate('hosts/mcp-instructions.md', {});
  const server = new McpServer({ name: PROGRAM, version: packageVersion() }, { instructions });
  const tools = new ToolServer(server, workspace);
  for (const add of [
    addProjectTools,
    addResultTools,
    addMerge,
    addCleanup,
    addContextTools,
    addSubtaskTools,
    addMetaInvoke,
  ])
    add(tools);
  await server.connect(new StdioServerTransport());
  await finished(process.stdin).catch(() => {});
  await tools.leave();
  await new Promise((resolve) => process.stdout.write('', resolve));
}
