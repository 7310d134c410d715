import { beforeEach, vi } from 'vitest';

// Test files share a process, so that the libraries load once. Our own modules hold state, and load again for each file.
vi.resetModules();
vi.unstubAllEnvs();
vi.useRealTimers();

// An operation that is called directly leaves its project's language behind.
const { setLanguage } = await import('../../src/system/language.js');
beforeEach(() => setLanguage('en'));
