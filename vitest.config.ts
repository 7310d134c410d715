import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Most tests spend part of their time waiting for other processes.
    maxWorkers: Math.max(3, availableParallelism()),
    projects: [
      {
        test: {
          name: 'offline',
          // Node reads these certificates at every start, which triples its time, and the tests start thousands of processes.
          env: { NODE_EXTRA_CA_CERTS: '' },
          include: ['test/**/*.test.ts'],
          exclude: ['test/{live,install}/**'],
          testTimeout: 60_000,
        },
      },
      { test: { name: 'install', include: ['test/install/*.test.ts'], testTimeout: 300_000 } },
      { test: { name: 'live', include: ['test/live/**/*.test.ts'], testTimeout: 900_000, fileParallelism: false } },
    ],
  },
});
