import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { findProject } from '../board/lookup.js';
import { type Merge, merge } from '../operations/tasks/merge.js';
import type { ToolServer } from './tool-server.js';

/** Clients give up on a call after a minute, and a test suite may take longer. */
const REPLY_WITHIN_MS = 45_000;

export function addMerge(tools: ToolServer): void {
  const underWay = new Map<string, Promise<Merge>>();
  tools.tool('tasks_merge', {
    description: "Merge a repo plan's branches.",
    input: { project: z.string() },
    async run({ project }, { signal, onProgress }) {
      const { name } = findProject(tools.workspace, project);
      const merging = underWay.get(name) ?? merge(tools.workspace, { project: name, signal, onProgress });
      underWay.delete(name);
      const result = await Promise.race([merging, sleep(REPLY_WITHIN_MS, undefined, { ref: false })]);
      if (result) return result.report;
      underWay.set(name, merging);
      return 'Still merging. Call tasks_merge again.';
    },
  });
}
