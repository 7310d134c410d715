// A provider's prompt cache hits only on a start that it has seen, byte for byte.
import { expect, test } from 'vitest';
import { board } from '../support/board.js';
import { modelServer } from '../support/model-server.js';

const files = { 'one.md': 'FIRST PAGE', 'two.md': 'SECOND PAGE' };
const laidOut = ({ tools, messages }) => JSON.stringify([tools, ...messages]).slice(0, -1);
const before = (source, request) => laidOut(request).split(source)[0];

/** The requests of a job that lists from two sources, with `extract` and then with an agent that takes two turns. */
async function requestsOf(project, env) {
  const model = await modelServer(({ tools, messages }) =>
    tools && messages.length === 2 ? { calls: [{ name: 'append_data', args: { text: '- early' } }] } : '- late',
  );
  const subtasks = ['extract', 'sub-agent'].map((skill) => ({
    name: `${project}-${skill}`,
    goal: 'List the places',
    skill,
    sources: Object.keys(files),
  }));
  const box = board(subtasks, { plan: { project }, files, env: { ...model.env, ...env } });
  expect((await box.run()).code).toBe(0);
  const [extractOne, extractTwo, agentOne, nextTurn, agentTwo] = model.requests;
  return { extractOne, extractTwo, agentOne, nextTurn, agentTwo };
}

test('all that comes before the source is the same for every source, project, workspace and day', async () => {
  // These two zones never share a date.
  const east = await requestsOf('east', { TZ: 'Etc/GMT-14' });
  const west = await requestsOf('west', { TZ: 'Etc/GMT+12' });

  expect(before('one.md', east.extractOne)).toBe(before('two.md', west.extractTwo));
  const start = before('# Source: ', east.agentOne);
  expect(start).toBe(before('# Source: ', west.agentTwo));
  for (const part of ['append_data', 'You carry out one task', 'List the places', '## Data format'])
    expect(start).toContain(part);
  // A turn only adds to the one before.
  expect(laidOut(east.nextTurn).slice(0, laidOut(east.agentOne).length)).toBe(laidOut(east.agentOne));
});
