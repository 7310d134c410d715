import { afterAll, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/system/programs.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const program = [process.env.CHROMIUM ?? NAMES]
  .flat()
  .map((name) => findProgram(name, '.'))
  .find(Boolean);
/** So that the browser calls nobody but the test's own servers. */
const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

let launched = null;
/** The tests of a file take turns in one window for each locale, because opening another takes as long as a test does. */
const opened = {};
afterAll(async () => (await launched)?.close());

/** A test that is given `newPage({viewport, colorScheme, locale})`. Without a browser it says so and skips, or fails if REQUIRE_BROWSER is set. */
export function browserTest(name, body, timeout = 180_000) {
  test(name, { timeout }, async ({ skip }) => {
    if (!program) {
      const why = `no ${process.env.CHROMIUM ?? NAMES.join(' or ')} was found. Install one, or name it in CHROMIUM.`;
      if (process.env.REQUIRE_BROWSER) throw new Error(why);
      process.stderr.write(`Skipped "${name}": ${why}\n`);
      skip(why);
    }
    const { chromium } = await import('playwright-core');
    launched ??= chromium.launch({ executablePath: program, args: QUIET });
    const faults = [];
    await body(async ({ viewport = { width: 1280, height: 720 }, colorScheme = 'light', locale = 'en-US' } = {}) => {
      opened[locale] ??= launched.then((browser) => browser.newPage({ locale }));
      const page = await opened[locale];
      await Promise.all([page.setViewportSize(viewport), page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })]);
      onTestFinished(async () => void (await page.removeAllListeners().goto('about:blank')));
      page.on('pageerror', (error) => faults.push(error.message));
      page.on(
        'console',
        (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
      );
      return page;
    });
    expect(faults).toEqual([]);
  });
}
