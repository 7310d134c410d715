import { type Project, readProjects } from '../board/project.js';
import { isEncoding, unknownEncoding } from '../system/decode.js';
import { digestOf } from '../system/digest.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { realPath } from '../system/real-paths.js';
import { type Move, textMover } from '../workspace/moves.js';
import type { Workspace } from '../workspace/paths.js';
import { readPlace } from '../workspace/place.js';
import { type CodeRequest, codeRequestOf } from './code/code-job.js';
import { listedSources } from './drift.js';
import type { LocatedPlan } from './plan-file.js';
import { fullLocation } from './sources.js';

export interface Identity {
  digest: string;
  series: string;
}

interface Request extends CodeRequest {
  goal?: string;
  sources?: string[];
  project?: string;
  language?: string;
  agent?: string;
  encoding?: string;
}

/**
 * `digest` is of the whole request, and `series` of what stays the same when its sources or subtasks change. Both hold
 * paths, so a request keeps those that it had before its folder moved, or by another way to the same folder.
 */
export function identityOf(workspace: Workspace, request: Request, written: LocatedPlan | undefined): Identity {
  const { goal, sources = [], project, language, agent, encoding } = request;
  if (encoding !== undefined && !isEncoding(encoding))
    throw new InputError(t`--encoding: "${encoding}" ${unknownEncoding()}`);
  const code = codeRequestOf(request, '.');
  const asked = written
    ? [written.plan, written.folder, ...listedSources(written)]
    : [goal?.trim(), sources.map(fullLocation), project, language, agent, ...(code ? [code] : [])];
  const lasting = written ? [written.folder, written.plan.project ?? written.plan.goal] : asked.toSpliced(1, 1);
  const identityBy = (moves: Move[][]) => {
    const movers = moves.map(textMover);
    const spelt = (value: unknown): string =>
      JSON.stringify(value, (_key, part) =>
        typeof part === 'string' ? movers.reduce((text, move) => move(text), part) : part,
      );
    return { digest: digestOf(spelt(asked) + (encoding ?? '')), series: digestOf(spelt(lasting)) };
  };
  const now = identityBy([]);
  const { projects } = readProjects(workspace);
  const all = spellings(workspace, projects, written?.folder).map(identityBy);
  const known = (kind: keyof typeof now): string =>
    projects.findLast((run) => all.some((one) => one[kind] === run[kind]))?.[kind] ?? now[kind];
  return { digest: known('digest'), series: known('series') };
}

/** Each is the steps from today's paths to those that an earlier request may have had. */
function spellings(workspace: Workspace, projects: Project[], folder: string | undefined): Move[][][] {
  const backwards = (readPlace(workspace)?.history ?? [])
    .toReversed()
    .map((moves) => moves.map(({ from, to }) => ({ from: to, to: from })));
  const real = folder && realPath(folder);
  const stored = real ? projects.map(({ subtasks }) => subtasks[0]?.cwd ?? real) : [];
  const links = [...new Set(stored)].filter((cwd) => cwd !== folder && realPath(cwd) === real);
  const starts = [[], ...links.map((to) => [[{ from: folder as string, to }]])];
  return starts.flatMap((start) => [start, ...backwards.map((_, last) => [...start, ...backwards.slice(0, last + 1)])]);
}
