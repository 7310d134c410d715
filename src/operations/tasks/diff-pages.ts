import type { FileStat } from '../../journal/change-records.js';
import { digestOf } from '../../system/digest.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { clip } from '../../system/text.js';
import { type PatchLine, patchLines } from '../../views/patch-lines.js';
import type { Workspace } from '../../workspace/paths.js';
import { type Diff, diffOf, type Subject, subjectOf, visible } from './diff.js';

const FILES_A_PAGE = 50;
const LINES_A_PAGE = 400;
const LONGEST_LINE = 2000;
const LONGEST_PATCH = 8_000_000;
const DIFFS_KEPT = 100;

export interface DiffPage extends Pick<Diff, 'is_committed' | 'total'> {
  /** Names this very change, so that its patches are of it, whatever the subagent does meanwhile. */
  key: string;
  pages: number;
  /** `index` stands for the path in a request. */
  files: (FileStat & { index: number })[];
}

export interface PatchPage {
  pages: number;
  lines: PatchLine[];
  /** Some of it is left out: the end of a long line on this page, or of the patch. */
  isCut: boolean;
}

/** `tasks diff`, a page of files and a page of one file's lines at a time, so that a change of any size is quick. */
export class DiffPages {
  private readonly shown = new Map<string, { subject: Subject; files: FileStat[] }>();
  private latest: { of: string; patch: Promise<{ lines: PatchLine[]; isCut: boolean }> } | undefined;

  constructor(private readonly workspace: Workspace) {}

  /** `id` is a subtask's, or a project's name for its merged branch. */
  async files(id: string, page: number): Promise<DiffPage> {
    const subject = await subjectOf(this.workspace, id);
    const { is_committed, total, files } = await diffOf(subject, { stat: true });
    const key = digestOf([subject.placement.root, subject.from, subject.to].join());
    this.shown.delete(key);
    this.shown.set(key, { subject, files });
    for (const old of [...this.shown.keys()].slice(0, -DIFFS_KEPT)) this.shown.delete(old);
    const { pages, items } = pageOf([...files.entries()], page, FILES_A_PAGE);
    const listed = items.map(([index, { path, moved_from, ...figures }]) => ({
      ...figures,
      index,
      path: visible(path),
      moved_from: moved_from && visible(moved_from),
    }));
    return { key, is_committed, total, pages, files: listed };
  }

  async patch(key: string, index: number, page: number): Promise<PatchPage> {
    const { subject, files = [] } = this.shown.get(key) ?? {};
    const [file, of] = [files[index], `${key} ${index}`];
    if (!subject || !file) throw new InputError(t`That diff is out of date. Open it again.`);
    if (this.latest?.of !== of) this.latest = { of, patch: patchOf(subject, file) };
    const { lines, isCut } = await this.latest.patch.catch((error: unknown) => {
      this.latest = undefined;
      throw error;
    });
    const { pages, items } = pageOf(lines, page, LINES_A_PAGE);
    return {
      pages,
      lines: items.map((line) => ({ ...line, text: visible(clip(line.text, LONGEST_LINE)) })),
      isCut: isCut || items.some(({ text }) => text.length > LONGEST_LINE),
    };
  }
}

async function patchOf(
  subject: Subject,
  { path, moved_from }: FileStat,
): Promise<{ lines: PatchLine[]; isCut: boolean }> {
  const { patch = '', is_cut } = await diffOf(subject, { paths: [path, moved_from ?? path], limit: LONGEST_PATCH });
  return { lines: patchLines(patch), isCut: is_cut };
}

function pageOf<Item>(all: Item[], page: number, size: number): { pages: number; items: Item[] } {
  const pages = Math.max(1, Math.ceil(all.length / size));
  const from = Math.min(page, pages - 1) * size;
  return { pages, items: all.slice(from, from + size) };
}
