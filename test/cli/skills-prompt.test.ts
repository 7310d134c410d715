import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { askOnTerminal } from '../../src/cli/skills-prompt.js';
import { until } from '../support/sandbox.js';
import { benchFor } from '../support/skills.js';

const DOWN = '\u001b[B';
const fields = [
  { name: 'days', type: 'int', max: 9, required: true },
  { name: 'level', type: 'enum', options: ['low', 'high'] },
  { name: 'rush', type: 'bool' },
];

/** Pauses a run, and presses each row's keys once the terminal shows its words. */
async function typed(clarify, rows) {
  const bench = benchFor([{ id: 'q', kind: 'user_input', clarify }]);
  const [input, output] = [new PassThrough(), new PassThrough()];
  let shown = '';
  output.on('data', (chunk) => {
    shown += chunk;
  });
  const asking = askOnTerminal(await bench.run(), { input, output });
  for (const [words, keys] of rows) {
    await until(() => shown.includes(words));
    input.write(keys);
  }
  return bench.run({ answer: await asking });
}

test('a form is asked field by field, and a bad value is refused in place', async () => {
  const rows = [
    ['days', '12\r'],
    ['expected a whole number', '\u007f\r'],
    ['level', `${DOWN}${DOWN}\r`],
    ['rush', 'y'],
  ];
  expect((await typed({ fields }, rows)).finalText).toBe('{"days":1,"level":"high","rush":true}');
});

test('free text may have several lines', async () => {
  expect((await typed({}, [['Your answer', 'one\rtwo\r\r']])).finalText).toBe('one\ntwo');
});

test('a cancel word ends the run, Ctrl-C leaves it paused, and the deadline ends the prompt', async () => {
  expect((await typed({ fields, cancel_words: ['stop'] }, [['days', 'stop\r']])).error.code).toBe(
    'user_input_cancelled',
  );
  expect((await typed({ fields }, [['days', '\u0003']])).status).toBe('paused');
  expect((await typed({ fields, timeout_seconds: 0.05 }, [])).error.code).toBe('user_input_timeout');
});
