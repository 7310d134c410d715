import * as z from 'zod';
import { cleanup, cleanupOnceApproved } from '../operations/housekeeping/cleanup.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { approvalField, handWrittenField, projectField, type ToolServer } from './tool-server.js';

export function addCleanup(tools: ToolServer): void {
  tools.tool('tasks_cleanup', {
    description:
      "List the board files that may go and, with the user's approval, move them to the trash. Outputs stay.",
    input: {
      project: projectField,
      hand_written: handWrittenField,
      approval: approvalField,
      recent: z.boolean().optional().describe('Offer files under 72 hours old too'),
    },
    annotations: { destructiveHint: true },
    async run({ approval, hand_written: handWritten, ...rest }, { confirm, whyNot }) {
      const args = { ...rest, handWritten };
      const { approved, candidates, failure, report } = confirm
        ? await cleanupOnceApproved(tools.workspace, {
            ...args,
            approve: (list) => confirm(t`${list}\n\nMove these files to the trash?`),
          })
        : await cleanup(tools.workspace, { ...args, approval });
      if (failure) throw new Fault('other', report);
      if (approved || candidates.length === 0) return report;
      const advice = 'Show the user this list, and call again with their reply as `approval`.';
      return `${report}\n${confirm ? `Nothing was moved: ${whyNot()}.` : advice}`;
    },
  });
}
