// The job that every contender gets: a folder of short tickets, with one model call and one result for each.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Board } from './board.mjs';
import { bucket, fixedWindow, slidingWindow } from './limiters.mjs';
import { modelServer } from './model-server.mjs';

export const GOAL = 'List the parts that fail, each with its fault';
export const IN_FLIGHT = 64;
/** LiteLLM, which both peers call, finds a tokenizer and a price by this name. */
const MODEL = 'gpt-4o-mini';
const USAGE = { prompt_tokens: 130, completion_tokens: 12, total_tokens: 142 };
const FAULTS = ['stops after a restart', 'leaks under load', 'overheats at night', 'rattles when cold', 'drifts daily'];

const fileOf = (number) => `ticket-${String(number).padStart(6, '0')}.txt`;
const faultOf = (number) => FAULTS[number % FAULTS.length];
const textOf = (number) =>
  `The customer says that part-${number} ${faultOf(number)}. It was fitted last spring, and has been serviced once ` +
  'since then. They ask for a replacement before the end of the month, or else for a visit.\n';

/** Evenly spread between the two bounds. It depends on the ticket alone, so every contender gets the same. */
export function latencyOf(number, [shortestMs, longestMs]) {
  const fraction = createHash('sha256').update(String(number)).digest().readUInt32BE() / 2 ** 32;
  return shortestMs + fraction * (longestMs - shortestMs);
}

/**
 * Gives the tickets to a contender, and checks its results. `contender.run(board)` is timed, and its figures are
 * passed on. `contender.results(board)` gives a `[file, "- name: note"]` for each result that it wrote.
 * `limit` names one of `limiters.mjs`, and gives its arguments.
 */
export async function runTickets(folder, contender, { count, latencyMs, limit }) {
  const limiter = limit && { bucket, fixedWindow, slidingWindow }[limit.kind](...limit.args);
  const model = await modelServer((request) => answer(request, latencyMs), { usage: USAGE, limiter });
  try {
    const board = new Board(folder, { ...model.env, OPENCLAW_MODEL: MODEL, ...contender.env });
    const numbers = Array.from({ length: count }, (_, number) => number);
    for (const number of numbers) board.write(`tickets/${fileOf(number)}`, textOf(number));
    // Otherwise the first sync of a contender could wait for the tickets to reach the disk.
    await board.start(['-f', '.'], { program: 'sync', node: [] }).ended;

    const started = performance.now();
    const figures = await contender.run(board);
    const ms = performance.now() - started;

    const results = contender.results(board).sort(([a], [b]) => (a < b ? -1 : 1));
    assert.equal(results.length, count, 'the number of results');
    for (const number of numbers)
      assert.deepEqual(results[number], [fileOf(number), `- part-${number}: ${faultOf(number)}`]);
    const traffic = model.traffic();
    assert.equal(traffic.requests, count, 'the number of requests');
    if (!contender.isUncapped) assert(traffic.peak <= IN_FLIGHT, `${traffic.peak} requests were in flight at once`);
    return { ...figures, ...traffic, ms };
  } finally {
    model.close();
  }
}

async function answer({ messages, tools }, latencyMs) {
  const [, number, fault] = /part-(\d+) ([a-z ]+)\./.exec(JSON.stringify(messages));
  const ms = latencyOf(number, latencyMs);
  if (ms > 0) await sleep(ms);
  const items = `- part-${number}: ${fault}`;
  // DocETL has its model reply through a tool.
  return tools ? [[tools[0].function.name, { items }]] : items;
}
