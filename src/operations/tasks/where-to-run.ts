import { type Project, updateProject } from '../../board/project.js';
import { supervisorLease } from '../../supervisor/leases.js';
import { InputError } from '../../system/errors.js';
import { parseAddress, type RedisAddress } from '../../workers/address.js';
import { needsBoardsDisk } from '../../workers/places.js';
import { commandLine, type Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';

// Work that was meant for workers never comes to this machine without a word.

/** The Redis for a spawn, if it is to have one. */
export function redisFor(
  workspace: Workspace,
  project: Project,
  { redis, staysPut }: { redis?: string; staysPut?: boolean },
): RedisAddress | undefined {
  const url = redis ?? (staysPut ? project.redis : undefined);
  if (url !== undefined) return parseAddress(url);
  const isUndecided = staysPut && !project.approved_at;
  const labelled = isUndecided && project.subtasks.find((plan) => plan.labels?.length && !needsBoardsDisk(plan));
  if (!labelled) return undefined;
  const command = commandLine(workspace, 'tasks', 'spawn', project.name, '--redis', 'URL');
  throw new InputError(
    `${labelled.name} has labels, so it is meant for a worker. Start it with: ${command} (without --redis, it runs here)`,
  );
}

const CHOICES = ['redis', 'concurrency', 'parallel', 'sample'] as const;

/** Puts the choices on record for the next spawn, unless a running supervisor has made its own. */
export async function keepChoices(
  workspace: Workspace,
  project: Project,
  choices: Pick<Project, (typeof CHOICES)[number]>,
  onNotice?: (text: string) => void,
): Promise<void> {
  const { name, language, redis: url } = project;
  const isNew = CHOICES.some((choice) => project[choice] !== choices[choice]);
  if (!isNew || supervisorLease(workspace, name).liveOwner()) return;
  if (url && !choices.redis) onNotice?.(fillTemplate(`${language}/moved-here.md`, { project: name, url }));
  await updateProject(workspace, name, (stored) => void Object.assign(stored, choices));
}
