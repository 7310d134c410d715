import { existsSync } from 'node:fs';
import { isIP } from 'node:net';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { escapePath, isDynamicPattern } from 'tinyglobby';
import type { Rule, Source } from '../../board/subtask.js';
import { baseOf, filesIfAny } from '../../planner/sources.js';
import type { FoundSource } from '../../planner/write-to.js';
import { isPublicAddress } from '../../sources/http/addresses.js';
import { isUrl } from '../../sources/source.js';
import { joinNames } from '../../system/joining.js';
import { t } from '../../system/language.js';
import { isWithin, realPath } from '../../system/real-paths.js';
import { renderTemplate } from '../../template/template.js';
import { expandHome, type Workspace } from '../../workspace/paths.js';

export interface Located {
  sources: FoundSource[];
  /** Why a person must allow it first. */
  objection?: string;
}

/** The paths and addresses that a rule's findings may name. */
export class Places {
  private readonly folder: string;
  private readonly folders: string[];
  private readonly urls: URL[];
  private readonly board: string;

  constructor({ template, within }: Rule, workspace: Workspace, folder = template.cwd) {
    this.folder = folder;
    this.folders = within.filter((place) => !isUrl(place)).map(realPath);
    this.urls = within.filter(isUrl).map((url) => new URL(url));
    this.board = realPath(workspace.root);
  }

  /** A finding that is a source. It is never a glob. */
  found(value: string): Located {
    return isUrl(value) ? this.page({ location: value }) : this.files({ location: value }, [this.folder]);
  }

  /** A source whose template says where it may be: below what stands before the first tag. */
  filled(source: Source, variables: Record<string, string>): Located {
    const location = renderTemplate(source.location, variables);
    const fence = fenceOf(source.location);
    if (isUrl(location)) return this.page({ ...source, location }, fence);
    const escaped = Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, escapePath(value)]));
    const isGlob = isDynamicPattern(source.location.replace(/\{\{.*?\}\}|\{%.*?%\}/gs, 'x'));
    const base =
      fence && isDynamicPattern(fence) ? baseOf(`${fence}*`, this.folder) : resolve(this.folder, expandHome(fence));
    return this.files({ ...source, location }, [base], isGlob ? renderTemplate(source.location, escaped) : undefined);
  }

  /** For a program's argument, which may or may not be a path. The template that made it may say where it starts. */
  objectionTo(argument: string, template = ''): string | undefined {
    const fence = fenceOf(template);
    if (isUrl(argument)) return this.page({ location: argument }, fence).objection;
    if (/^file:/i.test(argument)) return t`is a file: address`;
    const path = resolve(this.folder, expandHome(argument));
    const isPath = isAbsolute(expandHome(argument)) || argument.split('/').includes('..') || existsSync(path);
    const mayLeave = isPath || !isWithin(realPath(this.folder), realPath(path));
    return mayLeave
      ? this.objectionToPath(path, [...new Set([this.folder, resolve(this.folder, expandHome(fence))])])
      : undefined;
  }

  private page(source: Source, fence = ''): Located {
    const { location } = source;
    const url = URL.canParse(location) ? new URL(location) : undefined;
    const isBelow = (approved: URL): boolean =>
      url?.origin === approved.origin && url.pathname.startsWith(approved.pathname);
    const sources = [{ ...source, base: location }];
    const approved = [...this.urls, ...(isUrl(fence) && URL.canParse(fence) ? [new URL(fence)] : [])];
    if (!url || approved.some(isBelow)) return { sources };
    if (approved.length > 0) return { sources, objection: t`is outside ${joinNames(approved.map(String), ' and ')}` };
    const host = url.hostname.replace(/^\[|\]$|\.$/g, '');
    if (isIP(host) ? !isPublicAddress(host) : /(^|\.)(localhost|local|internal)$|^[^.]*$/.test(host))
      return { sources, objection: t`is a private address` };
    // A name can still lead to a private address, which the download then refuses.
    return { sources: [{ ...source, base: location, public_only: true }] };
  }

  /** A file that is missing stays, and becomes a gap. */
  private files(source: Source, fences: string[], glob?: string): Located {
    const path = resolve(this.folder, expandHome(source.location));
    const before = this.objectionToPath(path, fences);
    // A folder outside the bounds may be a whole disk, so it is not listed before a person has allowed it.
    const list = (): string[] => (glob || existsSync(path) ? filesIfAny(glob ?? path, this.folder) : []);
    const sourcesOf = (files: string[]): FoundSource[] =>
      (files.length > 0 ? files : [path]).map((location) => ({ ...source, location, base: fences[0] as string }));
    if (before)
      return {
        objection: before,
        get sources() {
          return sourcesOf(list());
        },
      };
    const files = list();
    const objection = files.map((file) => this.objectionToPath(file, fences)).find(Boolean);
    return { sources: sourcesOf(files), objection };
  }

  private objectionToPath(path: string, usual: string[]): string | undefined {
    const real = path.includes('\0') ? undefined : realPath(path);
    const fences = this.folders.length > 0 ? this.folders : usual.map(realPath);
    const holding = fences.filter((fence) => real && isWithin(fence, real));
    if (!real || holding.length === 0) return t`leads outside ${joinNames(fences, ' and ')}`;
    // pnpm links each package into its hidden folder.
    const isHiddenIn = (fence: string, file: string): boolean =>
      relative(fence, file)
        .split(sep)
        .some((step) => /^\.(?!\.$|pnpm$)/.test(step));
    if (holding.every((fence) => isHiddenIn(fence, real))) return t`is a hidden file or folder, which may hold keys`;
    const isOnBoard = isWithin(this.board, real) && holding.every((fence) => !isWithin(this.board, fence));
    return isOnBoard ? t`is in the workspace` : undefined;
  }
}

/** The folder or address that stands before a template's first tag. */
function fenceOf(template: string): string {
  const [start = ''] = template.split(/\{[{%]/, 1);
  return start.slice(0, start.lastIndexOf('/') + 1);
}
