import { existsSync } from 'node:fs';
import { messageOf } from '../system/errors.js';
import { t } from '../system/language.js';

/** The `trash` package takes quadratic time in the paths of one call. */
const BATCH = 50;

/** Stops at the first failure, and never falls back on deleting. `trashed` is what has really gone. */
export async function moveToTrash(paths: string[]): Promise<{ trashed: string[]; failure?: string }> {
  const present = paths.filter((path) => existsSync(path));
  if (present.length === 0) return { trashed: [] };
  const { default: trash } = await import('trash');
  let cause: string | undefined;
  for (let from = 0; from < present.length && cause === undefined; from += BATCH) {
    // With globbing, `[ab].md` would also trash `a.md`.
    await trash(present.slice(from, from + BATCH), { glob: false }).catch((error: unknown) => {
      cause = messageOf(error);
    });
  }
  const trashed = present.filter((path) => !existsSync(path));
  const left = present.length - trashed.length;
  if (left === 0) return { trashed };
  return {
    trashed,
    failure: t`The trash failed (${cause ?? t`it gave no reason`}). Files left where they were: ${left}.`,
  };
}
