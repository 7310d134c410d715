import { board } from './board.js';
import { modelServer } from './model-server.js';

export const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);
export const noteFile = (number) => `notes/${String(number).padStart(3, '0')}.txt`;
export const itemFor = (number) => `- item ${number}: from note ${number}\n- shared: seen in ${number}`;

/**
 * A folder of `count` notes, and a subtask `read` that lists items from them. `reply(number, request)` scripts the
 * model, and `undefined` gives the usual items. `asked()` gives the notes asked about since it was last called.
 */
export async function notesJob(count, reply = () => undefined, { subtask, others = [], files, ...options } = {}) {
  const flight = { now: 0, peak: 0 };
  const order = [];
  const model = await modelServer(async (request) => {
    if (request.text === 'Reply with the word: ready') return 'ready';
    const number = Number(/NOTE (\d+)/.exec(request.text)[1]);
    order.push(number);
    flight.peak = Math.max(flight.peak, ++flight.now);
    const answer = await reply(number, request);
    flight.now--;
    return answer ?? itemFor(number);
  });
  const notes = Object.fromEntries(numbers(count).map((number) => [noteFile(number), `NOTE ${number}`]));
  const read = { name: 'read', skill: 'extract', sources: ['notes'], resources: [], ...subtask };
  const box = board([read, ...others], { ...options, env: model.env, files: { ...notes, ...files } });
  return {
    ...box,
    flight,
    asked: () => order.splice(0),
    askedSoFar: () => [...order],
    output: () => box.read('workspace/outputs/job.md').replaceAll(box.dir, ''),
  };
}

/** Gives a function that waits until it has been called `count` times. Later calls do not wait. */
export function barrier(count) {
  const waiting = [];
  return () =>
    new Promise((resolve) => {
      if (waiting.push(resolve) >= count) for (const release of waiting) release();
    });
}
