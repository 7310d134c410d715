import { expect, test } from 'vitest';
import { estimateRequest, estimateTokens, headWithin } from '../../src/models/tokens.js';

// The counts are those of OpenAI's o200k_base vocabulary.
test.each([
  ['English', 'The supervisor reads the board, starts what is ready, and waits for the next change on disk.', 20],
  ['Chinese', '清水寺位于京都东山，是最受游客欢迎的寺院之一，春天赏樱，秋天赏枫。', 30],
  ['Japanese', '清水寺は京都の東山にあり、春は桜、秋は紅葉で知られています。', 25],
  ['Russian', 'Храм стоит на склоне горы, и с его террасы виден весь город.', 20],
  ['code', 'for (const [i, x] of xs.entries()) if (x?.id !== ids[i]) throw new Error("bad");', 27],
  ['numbers', '3.14159, 2718.28, 2026-01-31 23:59:07, 1 2 3 4 5', 35],
  ['hash', '9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08', 43],
  ['emoji', '🎉🚀🧭✅', 8],
])('the estimate for %s is on the high side, within reason', (_name, text, tokens) => {
  expect(estimateTokens(text)).toBeGreaterThanOrEqual(tokens);
  expect(estimateTokens(text)).toBeLessThanOrEqual(tokens * 2.2);
});

test('a request counts its schemas, calls and reasoning', () => {
  const long = 'word '.repeat(400);
  const turn = {
    role: 'assistant',
    content: '',
    reasoning: long,
    toolCalls: [{ id: 'a', name: 'b', arguments: long }],
  };
  const tools = [{ name: 'b', description: '', parameters: { description: long } }];
  expect(estimateRequest({ messages: [turn], tools })).toBeGreaterThan(3 * estimateTokens(long));
});

test('a head is never cut inside a character', () => {
  expect([3, 4, 7, 8].map((tokens) => headWithin('🎉🎉', tokens))).toEqual(['', '🎉', '🎉', '🎉🎉']);
});
