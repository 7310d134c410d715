import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { isLinux, processesOf, send } from '../support/processes.js';
import { until } from '../support/sandbox.js';

/** `openclaw web` on a sandbox. What it leaves running in the background ends with the test. */
export async function served(box, ...flags) {
  const server = box.start(['web', ...flags]);
  onTestFinished(() => {
    for (const left of isLinux ? processesOf(box) : []) send(left, 'SIGKILL');
  });
  const url = new URL(await until(() => /^(\S+)\n/.exec(server.output.stdout)?.[1]));
  const token = url.searchParams.get('token');

  /** Not `fetch`, which would tidy the path and keep the Host header to itself. */
  const raw = (path, { body, ...options } = {}) =>
    new Promise((resolve, reject) => {
      request({ host: url.hostname, port: url.port, path, agent: false, ...options }, async (response) =>
        resolve({ status: response.statusCode, headers: response.headers, text: await text(response) }),
      )
        .on('error', reject)
        .end(body);
    });
  const json = async (...args) => JSON.parse((await raw(...args)).text);
  return {
    ...server,
    url,
    token,
    raw,
    read: (name, query) => json(`/read/${name}?${new URLSearchParams({ ...query, token })}`),
    act: (name, order) => json(`/act/${name}?token=${token}`, { method: 'POST', body: JSON.stringify(order) }),
  };
}
