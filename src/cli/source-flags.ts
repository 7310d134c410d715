import { readSourceList } from '../planner/source-list.js';

export type SourceFlags = { source?: string[]; sourcesFrom?: string[]; encoding?: string };

/** The `--source` values, followed by the entries of the `--sources-from` lists. */
export function sourcesOf({ source, sourcesFrom }: SourceFlags): string[] | undefined {
  return sourcesFrom ? [...(source ?? []), ...sourcesFrom.flatMap((list) => readSourceList(list))] : source;
}
