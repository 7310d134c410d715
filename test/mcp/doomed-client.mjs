// Plans and spawns, then stays until it is killed.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const [cli, plan] = process.argv.slice(2);
const client = new Client({ name: 'doomed', version: '1' });
await client.connect(new StdioClientTransport({ command: process.execPath, args: [cli, 'mcp'], env: process.env }));
await client.callTool({ name: 'tasks_plan', arguments: { plan: JSON.parse(plan) } });
await client.callTool({ name: 'tasks_spawn', arguments: { approval: '好，开始' } });
console.log('spawned');
