import { readSourceList } from '../planner/source-list.js';

/** Those of `--source`, then those that the lists of `--sources-from` name. */
export function sourcesOf({
  source,
  sourcesFrom,
}: {
  source?: string[];
  sourcesFrom?: string[];
}): string[] | undefined {
  return sourcesFrom ? [...(source ?? []), ...sourcesFrom.flatMap((list) => readSourceList(list))] : source;
}
