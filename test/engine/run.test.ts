import { expect, test } from 'vitest';
import { openRunLog } from '../../src/engine/run-log.js';
import { benchFor, call } from '../support/skills.js';

const working = (id, name, fields) => call(id, 'work', { tool_args: { name }, ...fields });

/** Runs the steps on a journal that tells of each append, and can be made to fail at one. */
function runTold(steps, { failsAt } = {}) {
  const events = [];
  function append(records) {
    const names = records.map(({ step, type }) => step ?? type).join(' ');
    if (names === failsAt) throw new Error('the disk is full');
    events.push(`synced ${names}`);
  }
  const log = openRunLog({ append }, 'run', []);
  const work = ({ name }) => String(events.push(`started ${name}`));
  return { events, log, outcome: benchFor(steps, { tools: { work } }).run({ log }) };
}

const steps = [
  {
    id: 'f',
    kind: 'fan_out',
    iterable: ['a', 'b', 'c'],
    fan_out_max_concurrency: 2,
    fan_out_template: working('', '{{ item }}'),
  },
  working('left', 'left', { depends_on: ['f'] }),
  working('right', 'right', { depends_on: ['f'] }),
];

test('steps that finish together share one sync, and nothing that waits for them starts before it', async () => {
  const { events, outcome } = runTold(steps);
  expect((await outcome).status).toBe('ok');
  expect(events).toEqual([
    'synced run_started',
    'started a',
    'started b',
    'synced f_0 f_1',
    'started c',
    'synced f_2',
    'synced f',
    'started left',
    'started right',
    'synced left right',
    'synced run_finished',
  ]);
});

test('when that sync fails, none of them counts as finished and nothing more starts', async () => {
  const { events, log, outcome } = runTold(steps, { failsAt: 'f_0 f_1' });
  expect(await outcome).toMatchObject({ status: 'failed', error: { message: 'step f: the disk is full' } });
  expect(events.filter((event) => event.startsWith('started'))).toEqual(['started a', 'started b']);
  expect(log.history.filter(({ type }) => type === 'step_finished')).toEqual([]);
});
