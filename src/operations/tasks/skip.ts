import { basename, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { finishedUnits } from '../../board/data-file.js';
import { shortNames } from '../../board/gaps.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { redact } from '../../system/secrets.js';
import type { Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';
import { type Intervention, intervene, openSubtask, refuseIfEnded, skipSubtask } from './intervene.js';

/**
 * Lets a subtask go on without some of its sources, each a path, a file name, a URL or a glob. Finished ones are kept.
 * With none, the project goes on without the subtask.
 */
export async function skip(workspace: Workspace, id: string, names: string[]): Promise<Intervention> {
  if (names.length === 0) return skipSubtask(workspace, id);
  const tracked = await openSubtask(workspace, id);
  refuseIfEnded(tracked, t`has nothing left to skip`);
  const { subtask } = tracked;
  const locations = new Set(subtask.plan?.sources.map(({ location }) => redact(location)));
  // A verifier has no sources of its own, and its gaps are claims or the sources of others.
  for (const failed of subtask.plan?.verify ? tracked.progress.failed.keys() : []) locations.add(failed);
  const sources = new Set(names.flatMap((name) => sourcesCalled(name, locations, subtask.id)));
  const finished = finishedUnits(subtask.files.data);
  const open = [...sources].filter((source) => !finished.has(source));
  const notice = fillTemplate(`${subtask.language}/skipped.md`, { count: open.length, names: shortNames(open) });
  const events = open.map((source) => ({ type: 'skipped', source }) as const);
  return { ...(await intervene(tracked, events)), notice };
}

function sourcesCalled(name: string, locations: Set<string>, id: string): string[] {
  const exact = [redact(name), resolve(name)].find((location) => locations.has(location));
  if (exact) return [exact];
  const named = [...locations].filter(
    (location) => location.endsWith(`/${name}`) || location.endsWith(` #${name.replace(/^#/, '')}`),
  );
  if (named.length === 1) return named;
  if (named.length === 0 && picomatch.scan(name).isGlob) {
    const matches = picomatch(name, { dot: true });
    const isMeant = (location: string): boolean =>
      matches(relative('.', location)) || location.split('/').some((_, at, all) => matches(all.slice(at).join('/')));
    const meant = [...locations].filter(isMeant);
    if (meant.length > 0) return meant;
  }
  const problem = named.length > 0 ? t`several sources called ${basename(name)}` : t`no source ${name}`;
  throw new InputError(t`${id} has ${problem}. Give a path, a file name, a URL or a glob.`);
}
