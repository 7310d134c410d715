import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { hasOwnTrash } from '../report/rig.js';
import { cliHere } from '../support/command-line.js';
import { sandbox } from '../support/sandbox.js';
import { surfaceOf } from './surface.js';

// `record.mjs` wrote each file in `releases` from the release itself. None is ever edited.
const RELEASES = join(import.meta.dirname, 'releases');
/** 6a91c65 copied a return record's own `type` and `hop` into the next record by mistake. The return record has both. */
const MISTAKES = /^\.records\[\]\.claim\.(type|hop):/;

test.runIf(hasOwnTrash)(
  'this build offers all that each release did, and asks for nothing more',
  async () => {
    const libraryUser = join(import.meta.dirname, 'library-user.mjs');
    const now = await surfaceOf({ root: PACKAGE_ROOT, dir: sandbox().dir, libraryUser, here: cliHere });
    const releases = readdirSync(RELEASES);
    expect(releases).toContain('6a91c65.json');
    for (const release of releases) {
      const { offers, needs } = JSON.parse(readFileSync(join(RELEASES, release), 'utf8'));
      const lost = Object.entries(offers).flatMap(([name, facts]) =>
        facts
          .filter((fact) => !now.offers[name]?.includes(fact) && !MISTAKES.test(fact))
          .map((fact) => `${name} → ${fact}`),
      );
      const newlyNeeded = Object.entries(needs).flatMap(([path, keys]) =>
        (now.needs[path] ?? []).filter((key) => !keys.includes(key)).map((key) => `${path}.${key}`),
      );
      expect({ release, lost, newlyNeeded }).toEqual({ release, lost: [], newlyNeeded: [] });
    }
  },
  300_000,
);
