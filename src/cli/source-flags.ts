import { readSourceList } from '../planner/source-list.js';

/** The `--source` values, followed by the entries of the `--sources-from` lists. */
export function sourcesOf({
  source,
  sourcesFrom,
}: {
  source?: string[];
  sourcesFrom?: string[];
}): string[] | undefined {
  return sourcesFrom ? [...(source ?? []), ...sourcesFrom.flatMap((list) => readSourceList(list))] : source;
}
