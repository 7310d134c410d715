import * as z from 'zod';

/** Work in a worktree that its branch does not hold. `name` is a path, a stash or a commit. */
const stranded = z.object({
  kind: z.enum([
    'uncommitted',
    'ignored',
    'left_out',
    'repository',
    'submodule',
    'stash',
    'commit',
    'empty_folder',
    'link',
    'filter',
  ]),
  name: z.string(),
});
export type Stranded = z.infer<typeof stranded>;

export const FLAG_KINDS = [
  'tests_deleted',
  'tests_skipped',
  'assertions_removed',
  'assertions_changed',
  'expected_edited',
  'check_edited',
] as const;

/** One way in which a change to one file makes the checks easier to pass. */
const flag = z.object({
  kind: z.enum(FLAG_KINDS),
  path: z.string(),
  /** The first few of `count` tests or lines. */
  examples: z.array(z.string()),
  count: z.int(),
  /** A digest of them all. A person's yes holds for as long as it stays the same. */
  key: z.string(),
  allowed_by: z.enum(['goal', 'person']).optional(),
});
export type Flag = z.infer<typeof flag>;

const fileStat = z.object({
  path: z.string(),
  moved_from: z.string().optional(),
  added: z.int(),
  removed: z.int(),
  is_binary: z.boolean().optional(),
});
export type FileStat = z.infer<typeof fileStat>;

/** What a subtask did to its repository. It outlives the worktree. */
export const CHANGE_RECORDS = {
  /** The work passed its checks. Without a `commit`, its flags wait for a person. */
  change_checked: () => ({
    /** The commit that holds all that it started from, and none of its own work. */
    from: z.string(),
    commit: z.string().optional(),
    total: z.object({ files: z.int(), added: z.int(), removed: z.int() }),
    /** The first of them, if there are very many. */
    files: z.array(fileStat),
    /** The check, if it failed only as it did before any work. */
    forgiven: z.string().optional(),
    flags: z.array(flag),
    stranded: z.array(stranded),
    /** The start of the subagent's own account. */
    summary: z.string(),
  }),
};
