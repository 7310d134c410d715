import { onTestFinished } from 'vitest';
import { serveScript } from './serve-script.js';

export const APIS = ['chat', 'responses', 'anthropic'];

/**
 * A model server on loopback, which speaks all three protocols. `script` is a list of replies, played in order, or a function
 * `(request, index) => reply`, which may be async. A list fails the test if it gets a call too many or too few.
 *
 * A reply is its text, or `{content, calls: [{name, args}], finish, message, usage}`, or `{status, body, headers}`.
 * Each recorded request is the body that was sent, with `headers`, `text` for all its messages joined, and
 * `wasSent` if its reply went out on an open connection.
 *
 * Scripts are written in the terms of Chat Completions, and both ways are translated. A request has its `api`, and the
 * untranslated body as `raw`. A reply's `thinking` is signed, and comes back as the `thinking` of its message only if
 * it is unchanged. `{events}` is a stream of exactly those events, and `isWhole` answers a stream's request with JSON.
 */
export async function modelServer(script) {
  const { close, ...server } = await serveScript(script);
  onTestFinished(close);
  return server;
}

/** A reply that never comes. */
export const hang = () => new Promise(() => {});
