import { templateOf } from '../../board/links.js';
import { type Project, updateProject } from '../../board/project.js';
import { supervisorLease } from '../../supervisor/leases.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { parseAddress, type RedisAddress } from '../../workers/address.js';
import { needsBoardsDisk } from '../../workers/places.js';
import { commandLine, type Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';

// Work that was meant for workers never runs on this machine without a notice or an error.

/** The Redis for a spawn, if it is to have one. */
export function redisFor(
  workspace: Workspace,
  project: Project,
  { redis, keepsLastOptions }: { redis?: string; keepsLastOptions?: boolean },
): RedisAddress | undefined {
  const url = redis ?? (keepsLastOptions ? project.redis : undefined);
  if (url !== undefined) return parseAddress(url);
  const isUndecided = keepsLastOptions && !project.approved_at;
  const labelled =
    isUndecided && project.subtasks.map(templateOf).find((plan) => plan.labels?.length && !needsBoardsDisk(plan));
  if (!labelled) return undefined;
  const command = commandLine(workspace, 'tasks', 'spawn', project.name, '--redis', 'URL');
  throw new InputError(
    t`${labelled.name} has labels, so it is meant for a worker. Start it with: ${command} (without --redis, it runs here)`,
  );
}

const CHOICES = ['redis', 'concurrency', 'parallel', 'sample'] as const;

/** Saves the options for the next spawn, unless a supervisor is already running with its own. */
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
