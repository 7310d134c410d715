import { lstatSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { namesIn } from '../system/read.js';
import { BuildProducts, INSTALL_MARK, kindOfFolder } from './generated.js';
import type { Notes } from './notes.js';

interface Found {
  path: string;
  stats?: Stats;
}

/** Tells a subagent's or a person's files from those of `setup`, the checks, builds and package managers. */
export class Authorship {
  private readonly products: BuildProducts;

  constructor(
    private readonly top: string,
    private readonly notes: Pick<Notes, 'runs' | 'claimed'>,
    tracked: string[],
  ) {
    this.products = new BuildProducts(tracked);
  }

  /** Whether one of our commands wrote it last or, if it has gone, changed its folder last. */
  isOurs(path: string, stats = this.statsOf(path)): boolean {
    if (!stats) return path !== '.' && this.isOurs(dirname(path));
    const { runs = [] } = this.notes;
    // A file from an archive or a cache keeps its old time.
    const at = stats.mtimeMs < (runs[0]?.[0] ?? 0) ? stats.ctimeMs : stats.mtimeMs;
    return runs.some(([from, to]) => from <= at && at <= to);
  }

  /** The files at or below a path that git does not track, and that count as work. */
  workAt(path: string): string[] {
    const plain = path.replace(/\/$/, '');
    const claimed = (this.notes.claimed ?? []).filter(
      (one) => `${one}/`.startsWith(`${plain}/`) && this.statsOf(one)?.isFile(),
    );
    return [...new Set([...claimed, ...this.search(plain)])];
  }

  /** Every file at or below a path. */
  filesAt(path: string): string[] {
    return this.walk(path.replace(/\/$/, '')).map((found) => found.path);
  }

  private search(path: string): string[] {
    const stats = this.statsOf(path);
    const kind = stats && !stats.isFile() ? kindOfFolder(this.top, path) : undefined;
    if (!stats?.isDirectory()) return !kind && this.isWork({ path, stats }) ? [path] : [];
    if (kind === 'cache') return [];
    if (kind === 'packages') return this.patchesIn(path);
    const names = namesIn(join(this.top, path));
    const meant = kind === 'output' ? names.filter((name) => this.products.isOutOfPlace(name)) : names;
    return meant.flatMap((name) => this.search(join(path, name)));
  }

  /** What was written among installed packages after the last install. */
  private patchesIn(folder: string): string[] {
    const files = this.walk(folder, (path) => /^\.|^__pycache__$/.test(basename(path)) || path === join(folder, 'bin'));
    const marks = files.filter(({ path }) => INSTALL_MARK.test(basename(path)));
    // With no sign of when the install ended, a patch cannot be told from it.
    if (marks.length === 0 && !files.some(({ path }) => this.isOurs(path) || this.isOurs(dirname(path)))) return [];
    const installedAt = marks.reduce((last, { stats }) => Math.max(last, stats?.mtimeMs ?? 0), 0);
    return files.filter((one) => (one.stats?.mtimeMs ?? 0) > installedAt && this.isWork(one)).map(({ path }) => path);
  }

  private isWork({ path, stats }: Found): boolean {
    // A name that is not UTF-8 cannot be looked up.
    if (!stats) return path.includes('\uFFFD');
    if (this.isOurs(path, stats)) return false;
    return stats.isSymbolicLink() || (stats.isFile() && !this.products.has(join(this.top, path)));
  }

  private walk(path: string, skips?: (folder: string) => boolean): Found[] {
    return namesIn(join(this.top, path)).flatMap((name) => {
      const found = { path: join(path, name), stats: this.statsOf(join(path, name)) };
      if (!found.stats?.isDirectory()) return found;
      return skips?.(found.path) ? [] : this.walk(found.path, skips);
    });
  }

  private statsOf(path: string): Stats | undefined {
    try {
      return lstatSync(join(this.top, path));
    } catch {
      return undefined;
    }
  }
}
