import * as z from 'zod';
import { MAX_SOURCES } from './limits.js';

// What the page may ask for, to make a new job. No path leads out of the folder where the server was started.

const paths = z.array(z.string()).max(MAX_SOURCES);

export const JOB_READS = {
  jobSetting: z.object({}),
  folder: z.object({ path: z.string(), find: z.string().optional() }),
};

export interface JobReplies {
  /** `init` is the command that sets a model. */
  jobSetting: { folder: string; hasModel: boolean; init: string };
  /** `more` were left out of a long list. */
  folder: { entries: { name: string; isFolder: boolean }[]; more: number };
}

export const JOB_ACTS = {
  planJob: z.object({ goal: z.string(), picked: paths, uploads: paths, encoding: z.string().optional() }),
  sample: z.object({ project: z.string(), approved: z.string() }),
};

export interface Uploaded {
  upload: string;
}
