import { type Dirent, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { codeOf, InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { clip } from '../system/text.js';
import { byName, LITTER } from './sources.js';

/**
 * The files below one folder, for a caller that may name no others. A path is never resolved: each step of it must be
 * a name that the folder before it offers. So `..`, `~`, a glob, a URL, a link or a hidden file leads nowhere.
 */
export class PickableFolder {
  private readonly listed = new Map<string, Dirent[]>();

  constructor(private readonly root: string) {}

  /** What is offered in the folder at `path`, folders first. The root's path is empty. */
  list(path: string): { name: string; isFolder: boolean }[] {
    return this.entriesOf(path === '' ? this.root : this.locate(path).file)
      .filter(isOffered)
      .map((entry) => ({ name: entry.name, isFolder: entry.isDirectory() }))
      .sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || byName(a.name, b.name));
  }

  /** Absolute paths for what was picked, and the links that were left out of it. */
  sourcesOf(paths: string[]): { sources: string[]; links: string[] } {
    const links: string[] = [];
    // The planner follows the links in a folder, so one that holds any is given as its other parts.
    const partsOf = (folder: string): string[] => {
      const linksBefore = links.length;
      const parts = this.entriesOf(folder).flatMap((entry) => {
        const file = join(folder, entry.name);
        if (entry.isSymbolicLink()) links.push(relative(this.root, file));
        return isOffered(entry) ? (entry.isDirectory() ? partsOf(file) : file) : [];
      });
      return links.length === linksBefore && parts.length > 0 ? [folder] : parts;
    };
    const sources = paths.flatMap((path) => {
      const { file, isFolder } = this.locate(path);
      const parts = isFolder ? partsOf(file) : [file];
      if (parts.length === 0) throw new InputError(t`${path} holds no files, other than hidden ones and links.`);
      return parts.sort(byName);
    });
    return { sources, links };
  }

  private locate(path: string): { file: string; isFolder: boolean } {
    let place = { file: this.root, isFolder: true };
    for (const step of path.split('/')) {
      const entry = place.isFolder && this.entriesOf(place.file).find(({ name }) => name === step);
      if (!entry || !isOffered(entry))
        throw new InputError(t`"${clip(path, 200)}" is not among the files below ${this.root}. Pick another.`);
      place = { file: join(place.file, step), isFolder: entry.isDirectory() };
    }
    return place;
  }

  /** Those that the planner would look at. */
  private entriesOf(folder: string): Dirent[] {
    try {
      const entries =
        this.listed.get(folder) ??
        readdirSync(folder, { withFileTypes: true }).filter(
          ({ name }) => !name.startsWith('.') && name !== 'node_modules',
        );
      this.listed.set(folder, entries);
      return entries;
    } catch (error) {
      throw new InputError(t`${folder} cannot be listed (${codeOf(error)}). Pick another.`);
    }
  }
}

function isOffered(entry: Dirent): boolean {
  return entry.isDirectory() ? !LITTER.test(`${entry.name}/`) : entry.isFile() && !LITTER.test(entry.name);
}
