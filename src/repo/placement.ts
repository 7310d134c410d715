import * as z from 'zod';
import { sandboxSchema } from '../sandbox/sandbox.js';

/** Where a subtask, or a project's merge, works on a repository. */
export const placementSchema = z.object({
  /** The user's own checkout. */
  root: z.string(),
  /** The user's branch or commit that the project starts from. */
  base: z.string(),
  /** Our branch at `base`, made with the first worktree, so that all worktrees start from one commit. */
  base_branch: z.string(),
  branch: z.string(),
  worktree: z.string(),
  /** Where commands run, below the worktree's top. */
  folder: z.string(),
  setup: z.array(z.string()).optional(),
  /** For `setup` and the checks. */
  sandbox: sandboxSchema.optional(),
  /** It must pass, or fail only as it did on the base. */
  check: z.array(z.string()).optional(),
  /** The branches that it starts from. */
  after: z.array(z.string()),
  /** It is a mender's. `after` is then the commit where a merge stopped and, for a conflict, the commit being merged. */
  mends: z
    .object({
      /** The branch that waits for it. */
      into: z.string(),
      /** The branch whose merge stopped. */
      branch: z.string().optional(),
      /** Those that conflict. */
      files: z.array(z.string()),
      /** The same whenever the same work is being merged there. */
      key: z.string(),
    })
    .optional(),
});
export type Placement = z.infer<typeof placementSchema>;

/** The integration branch, with the plan's own acceptance commands, which only the merged code can meet. */
export const integrationSchema = placementSchema.extend({
  checks: z.array(z.array(z.string())),
  /** The project ends on this branch, and a subagent tries to mend what stops a merge. */
  merge: z.boolean().optional(),
});
export type Integration = z.infer<typeof integrationSchema>;
