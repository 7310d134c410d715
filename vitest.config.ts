import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';

/** These start so many processes that CI would take over ten minutes on two cores. `npm run test:slow` runs them. */
const slow = [
  'cli/{ask,steer}',
  'engine/agent/hand-over',
  'models/slots',
  'operations/translate-job',
  'repo/{growth,mend}',
  'report/{merging,research}',
  'subagent/long-jobs',
  'supervisor/{outage,processes,recovery}',
  'workers/{faults,launchers,set-up,slots,units}',
].map((name) => `test/${name}.test.ts`);
const files = globSync('test/**/*.test.ts', { ignore: ['test/{agents,live,install}/**', ...slow] });
/** A mocked module would stay mocked for the next file in the same process. */
const mocking = files.filter((file) => readFileSync(file, 'utf8').includes('vi.mock('));
const offline = {
  // Node reads these certificates at every start, which triples its time, and the tests start thousands of processes.
  env: { NODE_EXTRA_CA_CERTS: '' },
  testTimeout: 60_000,
  setupFiles: 'test/support/fresh-start.ts',
};

export default defineConfig({
  test: {
    // Most tests spend part of their time waiting for other processes.
    maxWorkers: Math.max(3, availableParallelism()),
    projects: [
      {
        test: {
          ...offline,
          name: 'offline',
          include: files.filter((file) => !mocking.includes(file)),
          isolate: false,
        },
      },
      { test: { ...offline, name: 'offline-mocked', include: mocking } },
      { test: { ...offline, name: 'slow', include: slow } },
      {
        test: {
          ...offline,
          name: 'agents',
          hookTimeout: 120_000,
          include: ['test/agents/*.test.ts'],
          testTimeout: 300_000,
          fileParallelism: false,
        },
      },
      { test: { name: 'install', include: ['test/install/*.test.ts'], testTimeout: 300_000 } },
      { test: { name: 'live', include: ['test/live/**/*.test.ts'], testTimeout: 900_000, fileParallelism: false } },
    ],
  },
});
