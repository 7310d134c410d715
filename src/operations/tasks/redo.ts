import { existsSync, readFileSync } from 'node:fs';
import { findProject } from '../../board/lookup.js';
import { subtasksOf } from '../../board/project.js';
import { earlierDataFile, type PlannedSubtask } from '../../board/subtask.js';
import { TrackedSubtask } from '../../board/tracked-subtask.js';
import { viewOf } from '../../board/view.js';
import { reopenHead, resultOf } from '../../supervisor/outdate.js';
import { settleClaim } from '../../supervisor/supervise.js';
import { replaceFile } from '../../system/durable.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { redact } from '../../system/secrets.js';
import { commandLine, type Workspace } from '../../workspace/paths.js';
import { loadSettings } from '../../workspace/settings.js';
import { fillTemplate } from '../../workspace/templates.js';
import { type Intervention, intervene, openSubtask } from './intervene.js';
import { refuseIfCleaned, reopenProject } from './reopen-project.js';

type Tracked = TrackedSubtask<PlannedSubtask>;

/** Every later call carries the request. */
const LONGEST_REQUEST = 8000;

/** Sends a done subtask, or a family's done members, back with a request. The earlier result stands until it is done. */
export async function redo(workspace: Workspace, id: string, text: string): Promise<Intervention> {
  const found = await openSubtask(workspace, id);
  const request = redact(text.trim());
  if (!request) throw new InputError(t`The request is empty. Say what to change, after the id, in quotes.`);
  if (request.length > LONGEST_REQUEST)
    throw new InputError(
      t`The request has ${request.length} characters, and the limit is ${LONGEST_REQUEST}. Shorten it.`,
    );
  const { subtask } = found;
  if (!subtask.project) throw new InputError(t`${subtask.id} was written by hand, so nothing here can do it again.`);
  const project = findProject(workspace, subtask.project);
  refuseIfCleaned(project);
  if (found.claim && viewOf(found).state === 'done')
    await settleClaim({ workspace, project: project.name, settings: loadSettings(workspace) }, subtask.id);

  const subtasks = new Map(subtasksOf(workspace, project).map((one) => [one.id, new TrackedSubtask(one)]));
  const tracked = subtasks.get(subtask.id) as Tracked;
  const { rule, members = [] } = tracked.subtask.plan;
  const meant = (rule ? members.flatMap((one) => subtasks.get(one) ?? []) : [tracked]).filter(
    (one) => !rule || !one.subtask.plan.family?.is_check,
  );
  // The same command again, as after a kill, finishes what the first began.
  const isSent = ({ progress }: Tracked): boolean => Boolean(progress.redo) && progress.requests?.at(-1) === request;
  const done = meant.filter(({ progress }) => progress.state === 'done');
  if (done.length === 0 && !meant.some(isSent)) throw refusalOf(tracked);
  const missing = done.find((one) => one.flaw || !existsSync(one.subtask.files.data));
  if (missing) throw new InputError(missing.flaw ?? t`${missing.subtask.files.data} has gone. Put it back first.`);

  await reopenProject(workspace, project);
  for (const one of done) {
    replaceFile(earlierDataFile(one.subtask, one.progress.attempt), readFileSync(one.subtask.files.data));
    one.record({ type: 'redo', request, built_on: { ...resultOf(one.subtask, { subtasks }), is_requested: true } });
    await reopenHead(one, { subtasks }, true);
    await one.show();
  }
  const notice = fillTemplate(`${project.language}/changed.md`, {
    kind: 'redo',
    members: rule && meant.filter(isSent).length,
  });
  return { ...(await intervene(tracked)), notice };
}

function refusalOf({ subtask: { workspace, id, plan }, progress }: Tracked): InputError {
  if (plan.rule) return new InputError(t`${id} has no member that is done, so there is nothing to do again.`);
  const advice =
    progress.state === 'closed'
      ? t`To reopen it: ${commandLine(workspace, 'tasks', 'retry', id)}`
      : t`To give it a note: ${commandLine(workspace, 'tasks', 'steer', id, 'TEXT')}`;
  return new InputError(
    t`${id} ${progress.redo ? t`has a redo pending` : t`is not done`}, so it cannot be sent back. ${advice}`,
  );
}
