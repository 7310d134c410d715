import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { acceptedBy, fieldsOf, neededBy } from './facts.js';

/** In order. The projects `change` and `by-hand` are left from the commands. */
const CALLS = [
  ['tasks_assess', { message: 'Compare these', sources: 14 }],
  ['tasks_plan', { file: 'mcp.yaml' }],
  ['tasks_spawn', { project: 'mcp', approval: 'yes', concurrency: 1 }],
  ['tasks_wait', { project: 'mcp', timeout_seconds: 50 }],
  ['tasks_stop', { project: 'mcp' }],
  ['tasks_status', {}],
  ['tasks_resume', { project: 'mcp' }],
  ['tasks_steer', { id: 'mcp-waits', text: 'Only birds' }],
  ['tasks_skip', { id: 'mcp-waits', source: 'notes/b.md' }],
  ['tasks_stop_subtask', { id: 'mcp-waits' }],
  ['tasks_retry', { id: 'cli-waits' }],
  ['tasks_answer', { id: 'cli-asks', text: 'Wrens' }],
  ['tasks_close', { id: 'mcp-blocked' }],
  ['tasks_rescue', { name: 'kept', goal: 'Count', next: 'Read on', notes: ['No owls'], results: '- wren' }],
  ['tasks_append', { id: 'kept', text: '- heron', unit: 'one' }],
  ['tasks_checkpoint', { id: 'kept', completed: '1/2', next: 'More' }],
  ['tasks_return', { id: 'kept', tag: 'done', completed: '2/2' }],
  ['tasks_aggregate', { project: 'kept', synthesis: false }],
  ['tasks_merge', { project: 'change' }],
  ['tasks_cleanup', { project: 'kept', recent: true }],
  ['meta_invoke', { skill: 'count' }],
];

/** Lists the MCP tools, and calls each. */
export async function callTools({ box, bin, offer, need }) {
  const client = new Client({ name: 'promises', version: '1' });
  const server = { command: process.execPath, args: [bin, 'mcp'], cwd: box.dir, env: box.env, stderr: 'ignore' };
  await client.connect(new StdioClientTransport(server));
  try {
    for (const { name, inputSchema } of (await client.listTools()).tools) {
      offer(`tool: ${name}`, acceptedBy(inputSchema));
      need(neededBy(inputSchema, name));
    }
    for (const [name, args] of CALLS)
      offer(`call: ${name}`, fieldsOf({ isError: false, ...(await client.callTool({ name, arguments: args })) }));
  } finally {
    await client.close();
  }
}
