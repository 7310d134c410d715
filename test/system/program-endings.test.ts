import { expect, test } from 'vitest';
import { inLanguage } from '../../src/system/language.js';
import { endingOf, runProgram } from '../../src/system/programs.js';

test.each(['en', 'zh'])('how a program ended is read back from its problem in %s', async (language) => {
  const ending = async (argv, timeoutMs) =>
    endingOf((await inLanguage(language, () => runProgram({ argv, cwd: '.', timeoutMs }))).problem);
  const plain = { neverStarted: false, timedOut: false, wasKilled: false };
  expect(await ending(['sh', '-c', 'exit 127'])).toEqual({ ...plain, status: 127 });
  expect(await ending(['sh', '-c', 'kill -9 $$'])).toEqual({ ...plain, wasKilled: true });
  expect(await ending(['./no-such-program'])).toEqual({ ...plain, neverStarted: true });
  expect(await ending(['sleep', '60'], 1)).toEqual({ ...plain, timedOut: true });
});
