import * as z from 'zod';
import type { DiffPage, PatchPage } from '../../operations/tasks/diff-pages.js';
import type { CodingPage } from '../../views/coding-page.js';

// What the page may ask for, to review and merge code. A file is named by its place in a diff, and not by its path.

const project = z.string();
const whole = z.coerce.number<number>().int().min(0);

export const CODE_READS = {
  coding: z.object({ project, id: z.string().optional() }),
  /** `id` is a subtask's, or a project's name for its merged branch. */
  diff: z.object({ id: z.string(), page: whole }),
  patch: z.object({ key: z.string(), file: whole, page: whole }),
};

export interface CodeReplies {
  coding: CodingPage;
  diff: DiffPage;
  patch: PatchPage;
}

export const CODE_ACTS = {
  merge: z.object({ project, flag: z.enum(['waive', 'mend']).optional() }),
};
