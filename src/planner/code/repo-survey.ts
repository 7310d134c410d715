import { posix } from 'node:path';
import { headWithin } from '../../models/tokens.js';
import { type Checkout, git, readCommitted } from '../../repo/checkout.js';
import { type Convention, readConventions } from '../../repo/conventions.js';
import { treeWithin } from '../../repo/tree-view.js';
import { redact } from '../../system/secrets.js';
import type { CodeJob } from './code-job.js';

const MAX_TOKENS = 12_000;
const NAMES_SOUGHT = 8;
const FILES_SHOWN = 30;
/** In backticks, or spelt as only code is: `oldLog`, `old_log`, `log()`. */
const CODE_NAME = /`([^`\n]{3,60})`|\b([A-Za-z]*[a-z\d][A-Z]\w*|\w*[A-Za-z\d]_\w+|\w{3,}(?=\(\)))/g;

/** What the planner is shown of a repository. Paths start from the plan's folder. */
export interface RepoSurvey {
  tree: string;
  conventions: Convention[];
  manifest?: { name: string; text: string };
  /** The files that hold each name from the goal. */
  uses: { name: string; files: string[]; more: number }[];
}

/** Takes up to a third of the window. */
export async function surveyRepo({ checkout, manifest }: CodeJob, goal: string, window: number): Promise<RepoSurvey> {
  const { root, folder, base } = checkout;
  const tokens = Math.min(MAX_TOKENS, window / 3);
  const read = (path: string): string | undefined => {
    const text = readCommitted(checkout, path);
    return text && redact(text);
  };
  const files = git(posix.join(root, folder), 'ls-tree', '-r', '-z', '--name-only', base)
    .output.split('\0')
    .filter(Boolean);
  return {
    tree: treeWithin(files, tokens / 2),
    conventions: await readConventions(read, { folder, tokens: tokens / 4 }),
    manifest: manifest
      ? { name: manifest, text: headWithin(read(posix.join(folder, manifest)) ?? '', tokens / 8) }
      : undefined,
    uses: namesIn(goal).flatMap((name) => usesOf(checkout, name)),
  };
}

function namesIn(goal: string): string[] {
  return [...new Set([...goal.matchAll(CODE_NAME)].map((match) => match[1] ?? (match[2] as string)))].slice(
    0,
    NAMES_SOUGHT,
  );
}

function usesOf({ root, folder, base }: Checkout, name: string): RepoSurvey['uses'] {
  const { output } = git(posix.join(root, folder), 'grep', '-lzIF', '-e', name, base, '--');
  const files = output.split('\0').flatMap((entry) => entry.slice(base.length + 1) || []);
  return files.length > 0
    ? [{ name, files: files.slice(0, FILES_SHOWN), more: Math.max(0, files.length - FILES_SHOWN) }]
    : [];
}
