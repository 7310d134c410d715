import type { Planned } from '../board/subtask.js';
import { shortNamesOf } from '../sources/short-names.js';
import { redact } from '../system/secrets.js';

/** Gives the short name of a source among all of a subtask's, and the `others` that it may have read. */
export function sourceNamer(
  plan: Pick<Planned, 'sources'> | undefined,
  others: string[] = [],
): (source: string) => string {
  let names: Map<string, string> | undefined;
  return (source) => {
    names ??= shortNamesOf([...(plan?.sources ?? []).map(({ location }) => redact(location)), ...others]);
    return names.get(redact(source)) ?? source;
  };
}
