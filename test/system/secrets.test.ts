import { expect, test } from 'vitest';
import { addSecret, redactedJson } from '../../src/system/secrets.js';

test.each(['sk-plain-0123456789', 'with "quotes" and \\ 0123456789', 'two\nlines-0123456789'])(
  'the key %j is kept out of JSON, however JSON spells it',
  (key) => {
    addSecret(key);
    const json = redactedJson({ deep: [{ text: `Bad key: ${key}.` }], count: 1 });
    expect(json).toBe('{"deep":[{"text":"Bad key: [redacted]."}],"count":1}');
  },
);
