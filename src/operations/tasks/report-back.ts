import { resolve } from 'node:path';
import { journalOf } from '../../board/events.js';
import { findProject, findSubtask } from '../../board/lookup.js';
import { appendData, writeCheckpoint, writeReturn } from '../../board/report-back.js';
import { isNothing, parseFraction, parseTag } from '../../board/return-tag.js';
import { commandsIn } from '../../board/subtask.js';
import { TrackedSubtask } from '../../board/tracked-subtask.js';
import { type SubtaskView, viewOf } from '../../board/view.js';
import { TAGS } from '../../journal/subtask-records.js';
import type { Fields } from '../../results/fields.js';
import { recordLine, recordsIn } from '../../results/records.js';
import { parseJson } from '../../system/documents.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { withoutFence } from '../../system/markdown.js';
import type { Workspace } from '../../workspace/paths.js';

// The subagent's side of the protocol, for any program or agent.

/** Who is calling, if it is a subagent that we started. */
interface Caller {
  id?: string;
  hop?: number;
}

export function thisCaller(): Caller {
  return { id: process.env.OPENCLAW_TASK_ID, hop: Number(process.env.OPENCLAW_HOP) || undefined };
}

interface ReportRequest {
  id: string;
  caller: Caller;
}

export type ReturnFields = { tag: string; next?: string; completed?: string; proof?: string; lesson?: string };

/** False if this attempt has that unit already. */
export function append(
  workspace: Workspace,
  call: ReportRequest & { text: string; unit?: string; source?: string },
): Promise<boolean> {
  const { subtask, progress } = openSubtask(workspace, call);
  if (call.unit === undefined && !call.text.trim())
    throw new InputError(t`There is no text on stdin. Pipe in the results to append.`);
  const { fields } = subtask.plan ?? {};
  const text = fields ? recordLinesOf(call.text, fields) : call.text;
  return appendData(subtask, { key: call.unit, attempt: progress.attempt, source: call.source, text });
}

/** From one JSON object, a list of them, or one on each line. All are checked before any is kept. */
function recordLinesOf(text: string, fields: Fields): string {
  const whole = parseJson(withoutFence(text.trim()));
  const lines =
    whole === undefined
      ? text
      : [whole]
          .flat()
          .map((one) => JSON.stringify(one))
          .join('\n');
  const records = [...recordsIn(lines, fields)];
  const problems = records.flatMap((one, index) => ('problem' in one ? t`record ${index + 1}: ${one.problem}.` : []));
  if (problems.length > 0)
    throw InputError.listing(t`Nothing was appended. Give one JSON object for each record`, problems.slice(0, 20));
  return records.flatMap((one) => ('problem' in one ? [] : recordLine(one))).join('\n');
}

/** `told` holds a person's new notes, if the caller is the subtask's own subagent. */
export async function checkpoint(
  workspace: Workspace,
  call: ReportRequest & { completed?: string; next?: string },
): Promise<{ view: SubtaskView; told: string }> {
  const tracked = openSubtask(workspace, call);
  const fraction = fractionOf(call.completed);
  // With no supervisor, a checkpoint is the sign that the next hop has begun.
  if (tracked.claim?.tag === 'autopilot' && !tracked.progress.open) await judge(tracked);
  await writeCheckpoint(tracked.subtask, {
    ...tracked.checkpoint,
    ...fraction,
    next: call.next ?? tracked.checkpoint.next,
  });
  tracked.refresh();
  const { subtask, progress } = tracked;
  const { handOverNotes } = await import('../../board/notes.js');
  return {
    view: viewOf(tracked),
    told: subtask.id === call.caller.id && progress.open ? handOverNotes(subtask, progress) : '',
  };
}

/**
 * Inside a hop, the supervisor judges the tag when the hop ends. Outside one it is judged now and may be refused,
 * except that `autopilot` stays in the status file until the next hop starts.
 */
export async function returnTag(
  workspace: Workspace,
  call: ReportRequest & ReturnFields & { files?: string[] },
): Promise<{ view: SubtaskView; isRefused: boolean }> {
  const tag = parseTag(call.tag);
  if (!tag) throw new InputError(t`--tag: "${call.tag}" is not a tag. Use one of ${TAGS.join(', ')}.`);
  const tracked = openSubtask(workspace, call);
  const { subtask, progress, checkpoint: before } = tracked;
  if (progress.state === 'closed')
    throw new InputError(t`${subtask.id} is closed. Reopen it with \`tasks retry\` first.`);
  // A subtask that never counted its work has the one unit that it was planned with.
  const counted =
    fractionOf(call.completed) ?? (tag === 'done' && before.total <= 1 ? { completed: 1, total: 1 } : before);
  const files = [subtask.files.data, ...(call.files ?? []).map((file) => resolve(file))];
  const next = call.next ?? (tag === 'autopilot' ? before.next : '');
  const proof = isNothing(call.proof ?? '') ? undefined : call.proof;
  const isInHop = progress.open !== undefined && tracked.lease.liveOwner() !== undefined;
  if (call.lesson && !isNothing(call.lesson)) journalOf(subtask).append({ type: 'lesson', text: call.lesson });
  await writeReturn(subtask, { ...counted, tag, next, files, proof }, progress.open && progress.hop);

  // Criteria may run commands, which only an approval allows.
  const runsCommands = commandsIn(subtask.plan?.acceptance).length > 0;
  const isJudged =
    subtask.project && !isInHop && (!runsCommands || findProject(workspace, subtask.project).approved_at);
  if (isJudged && tag !== 'autopilot') await judge(tracked);
  tracked.refresh();
  return { view: viewOf(tracked), isRefused: Boolean(isJudged) && tag === 'done' && progress.state !== 'done' };
}

async function judge(tracked: TrackedSubtask): Promise<void> {
  const { workspace, project, id } = tracked.subtask;
  if (!project) return;
  const [{ settleClaim }, { loadSettings }] = await Promise.all([
    import('../../supervisor/supervise.js'),
    import('../../workspace/settings.js'),
  ]);
  await settleClaim({ workspace, project, settings: loadSettings(workspace) }, id);
  tracked.refresh();
}

function openSubtask(workspace: Workspace, { id, caller }: ReportRequest): TrackedSubtask {
  const tracked = new TrackedSubtask(findSubtask(workspace, id, caller.id));
  if (tracked.subtask.id === caller.id) tracked.fence(caller.hop);
  return tracked;
}

function fractionOf(text: string | undefined): { completed: number; total: number } | undefined {
  if (text === undefined) return undefined;
  const fraction = /^\s*[-−]|\./.test(text) ? undefined : parseFraction(text);
  if (!fraction) throw new InputError(t`--completed: cannot read "${text}". Write it as finished/total, as in 3/10.`);
  if (fraction.total > 0 && fraction.completed > fraction.total)
    throw new InputError(t`--completed: "${text}" is more than all. Write it as finished/total, as in 3/10.`);
  return fraction;
}
