import { relative, resolve } from 'node:path';
import * as z from 'zod';
import type { Placement } from '../../repo/placement.js';
import { redact } from '../../system/secrets.js';
import type { Settings } from '../../workspace/settings.js';
import { pageOf, pagingArguments } from '../paging.js';
import { defineTool, type Tool } from '../tool.js';

const showDiffArguments = z.object({ path: z.string().optional(), offset: pagingArguments.offset });

export function showDiff(placement: Placement, settings: Settings): Tool {
  const { worktree, folder } = placement;
  return defineTool({
    name: 'show_diff',
    description: 'Show all that this task has changed so far, with new files, or only what is under a path.',
    schema: showDiffArguments,
    async run({ path, offset }) {
      const { diffSoFar } = await import('../../repo/live-work.js');
      const diff = await diffSoFar(placement, path && relative(worktree, resolve(worktree, folder, path)));
      return pageOf(redact(diff) || 'No changes.', { offset }, settings);
    },
  });
}
