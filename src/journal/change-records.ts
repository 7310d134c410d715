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
