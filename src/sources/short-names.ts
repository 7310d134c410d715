import { isAbsolute, sep } from 'node:path';

/** Up to the site's name, with any user and password. */
const SCHEME = /^https?:\/\/(?:[^/?#]*@)?/i;

/**
 * For each source, the shortest name that tells it from the others: a file's name with as many of its folders as that
 * takes, or a page's site with as much of the end of its address. Any other source stays whole.
 */
export function shortNamesOf(sources: Iterable<string>): Map<string, string> {
  const names = new Map(Array.from(sources, (source) => [source, source]));
  let unclear = [...names.keys()].filter((source) => isAbsolute(source) || SCHEME.test(source));
  for (let depth = 0; unclear.length > 0; depth++) {
    const uses = new Map<string, number>();
    for (const source of unclear) {
      const name = isAbsolute(source) ? fileName(source, depth) : pageName(source, depth);
      names.set(source, name);
      uses.set(name, (uses.get(name) ?? 0) + 1);
    }
    unclear = unclear.filter((source) => uses.get(names.get(source) as string) !== 1);
  }
  return names;
}

function fileName(path: string, folders: number): string {
  return path
    .split(sep)
    .slice(-1 - folders)
    .join(sep);
}

function pageName(url: string, steps: number): string {
  const [site = '', ...path] = url.replace(SCHEME, '').split('/').filter(Boolean);
  if (steps === 0) return site;
  // A site's front page has no steps, and so keeps its name for one round.
  if (steps > Math.max(1, path.length)) return url;
  return [site, ...(steps < path.length ? ['…'] : []), ...path.slice(-steps)].join('/');
}
