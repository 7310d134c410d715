import { expect, test } from 'vitest';
import { isPublicAddress } from '../../../src/sources/http/addresses.js';
import { readPage } from '../../../src/sources/http/page.js';
import { sandbox } from '../../support/sandbox.js';
import { fault, serving, toolsIn } from '../../support/toolbox.js';

const refused = fault('permanent', 'leads to a private address');

// These two lists are only classified. Nothing connects to them.
test.each([
  ...['127.0.0.1', '0.0.0.0', '10.1.2.3', '172.16.0.1', '192.168.1.1', '169.254.1.1', '100.64.0.1', '224.0.0.1'],
  ...['::', '::1', 'fe80::1%eth0', 'fd00::1', '::ffff:10.0.0.1', '::a00:1', '64:ff9b::a00:1', '2002:a00:1::', 'name'],
])('%s is not public', (address) => {
  expect(isPublicAddress(address)).toBe(false);
});

test.each(['8.8.8.8', '172.32.0.1', '2606:4700::1111', '::ffff:8.8.8.8'])('%s is public', (address) => {
  expect(isPublicAddress(address)).toBe(true);
});

test.each(['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]'])(
  'a model cannot reach our own server as %s',
  async (host) => {
    const { port, server } = await serving('private');
    let connections = 0;
    server.on('connection', () => connections++);
    const { call } = await toolsIn(sandbox(), { grants: ['web'] });
    await expect(call('web_fetch', { url: `http://${host}:${port}/` })).rejects.toMatchObject(refused);
    expect(connections).toBe(0);
  },
);

test.each(['127.0.0.1', 'localhost'])('the rule is asked again after a redirect to %s', async (host) => {
  const inner = await serving('private');
  const outer = await serving('', { location: `http://${host}:${inner.port}/` }, 302);
  const allows = () => outer.requests.length === 0;
  await expect(readPage(outer.url, { allows })).rejects.toMatchObject(refused);
  expect([outer.requests.length, inner.requests.length]).toEqual([1, 0]);
  expect(await readPage(outer.url, { allows: () => true })).toEqual({ text: 'private', places: [] });
});
