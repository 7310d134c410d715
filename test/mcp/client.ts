import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished } from 'vitest';
import { CLI } from '../support/sandbox.js';

/** The SDK's client on the built server. With `person`, it can elicit. Anything but the protocol on stdout fails the test. */
export async function connect(box, person) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities: person ? { elicitation: {} } : {} });
  if (person) client.setRequestHandler(ElicitRequestSchema, ({ params }) => person(params.message));
  const faults = [];
  client.onerror = (error) => faults.push(error);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], env: box.env, cwd: box.dir }),
  );
  onTestFinished(async () => {
    await client.close();
    expect(faults).toEqual([]);
  });
  const call = async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return `${isError ? 'ERROR: ' : ''}${content[0].text}`;
  };
  return { client, call };
}

/** The call on a reply's last line. */
export function nextCall(reply) {
  const [, name, args] = /Next: (\w+) (\{.*\})$/.exec(reply) ?? [];
  return name && [name, JSON.parse(args)];
}
