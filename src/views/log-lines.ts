import { describeSpent } from '../board/amounts.js';
import type { StopReason } from '../board/events.js';
import { withRow } from '../board/gaps.js';
import type { Progress } from '../board/progress.js';
import { gistOf } from '../engine/agent/agent-state.js';
import type { JournalEntry } from '../journal/journal.js';
import {
  type AgentRecord,
  isAgentRecord,
  isRunRecord,
  isSubtaskEvent,
  type JournalRecord,
  type NewRecord,
  type RunRecord,
  type SubtaskEvent,
} from '../journal/records.js';
import { currentLanguage, t } from '../system/language.js';
import { clip, oneLine } from '../system/text.js';
import type { History, RecordEffect } from './history.js';
import type { RunSummary } from './runs.js';

const OUTPUT_LINES = 12;
const HIDDEN_FIELDS = new Set(['at', 'type', 'run', 'progress', 'scope', 'hop', 'item_number']);
const STOPPED_FOR: Record<StopReason, () => string> = {
  timeout: () => t`its time is up`,
  lingering: () => t`it lingered after its tag`,
  budget: () => t`the budget is used up`,
  no_worker: () => t`no worker has its labels`,
  person: () => t`you asked for that`,
};

const LEFT_OUT = {
  declined: () => t`Declined`,
  skipped: () => t`Skipped, and its dependants go on`,
  withdrawn: () => t`Withdrawn, and left out of the results`,
};

/** A record as log text, indented within a hop. `history` must have just added the record, and given this `effect`. */
export function logLines(
  entry: JournalEntry,
  { isVoid, run, begun, hasFailed }: RecordEffect,
  { progress, runs }: History,
): string[] {
  const ofUnit = (text: string, { source, isLaterPart }: Partial<RunSummary> = {}): string => {
    const isOneOfMany = source && (isLaterPart || (progress.checkpoint?.total ?? 0) > 1);
    return text && (isOneOfMany ? `  [${oneLine(source)}] ${text}` : `  ${text}`);
  };
  if (isVoid) return [];
  if (begun?.length) return begun.map(({ run, step }) => ofUnit(t`Step ${step} is running`, run));
  if (!entry.isKnown) return [ofUnit(withFields(entry.record), run)];
  const { record } = entry;
  // Once every source is read, a checkpoint still names the last.
  if (record.type === 'checkpoint' && runs.latest?.reads && record.completed >= record.total)
    return [ofEvent({ ...record, next: '' }, progress)];
  const lines = isSubtaskEvent(record)
    ? [ofEvent(record, progress, hasFailed)]
    : ofWork(record, run).map((text) => ofUnit(text, run));
  return lines.filter(Boolean);
}

function ofEvent(event: SubtaskEvent, progress: Progress, hasFailed = false): string {
  switch (event.type) {
    case 'hop_start':
      return t`Hop ${event.hop} starts${event.completed > 0 ? t` at ${event.completed}/${event.total}` : ''}`;
    case 'hop_taken':
      return about(t`  It runs on the worker`, event.worker, ' ');
    case 'needs_board':
      return t`  It needs the board's machine, and runs there from now on`;
    case 'server_wait':
      return `  ${event.wait?.text ?? t`The wait for the server is over`}`;
    case 'activity':
      return event.agent ? about('  →', event.text, ' ') : '';
    case 'agent_denied':
      return about(t`  ✗ Denied`, event.what);
    case 'hop_stop':
      return t`  It is being stopped: ${STOPPED_FOR[event.why]()}`;
    case 'hop_slept':
      return t`  The machine slept, or its clock moved, for ${seconds(event.ms)}`;
    case 'checkpoint':
      return about(t`  ${event.completed}/${event.total} finished`, event.next, t`. Next: `);
    case 'notes_read':
      return t`  It has your note`;
    case 'proposed':
      return about(t`  It asks for subagents of its own`, event.project);
    case 'return':
      return about(t`  It returns ${event.tag}`, event.tag === 'done' ? event.proof : undefined);
    case 'verdict':
      // Only the head of a family goes on with no hop.
      return outcome(progress, hasFailed) || (progress.hop === 0 ? oneLine(event.checkpoint?.next ?? '') : '');
    case 'growth_decided': {
      const { length } = event.keys;
      const isRounds = event.keys[0]?.startsWith('round ');
      if (length === 0) return '';
      if (event.is_allowed && isRounds) return t`You allowed ${length} more round${length === 1 ? '' : 's'}`;
      if (event.is_allowed) return t`You allowed ${length} more`;
      return isRounds ? t`You ended its rounds` : t`You left out ${length} of the findings`;
    }
    case 'flags_accepted':
      return t`You accepted its flags`;
    case 'flags_refused':
      return about(t`You sent its flagged work back`, event.text);
    case 'answered':
      return about(t`You answered`, event.text);
    case 'steered':
      return about(t`Your note`, event.text);
    case 'skipped':
      return about(t`You skipped`, event.source);
    case 'stopped':
      return t`You stopped it`;
    case 'retried':
      return t`It is reopened`;
    case 'outdated':
      return event.sources
        ? about(t`Edited, and read again`, event.sources.join(', '))
        : t`Its input has changed, so it runs again`;
    case 'redo':
      return about(t`You sent it back`, event.request);
    case 'redo_dropped':
      return t`The redo is given up, and the earlier result stands`;
    case 'allowed':
      return t`You said yes to it`;
    case 'closed':
      return about(event.left_out ? LEFT_OUT[event.left_out]() : t`Closed`, event.reason);
    default:
      return '';
  }
}

function outcome({ state, reason, failures, spent, wakeAt }: Progress, hasFailed: boolean): string {
  if (state === 'done') return about(t`✅ Done`, describeSpent(spent, currentLanguage()));
  if (state === 'need_user') return about(t`❓ It needs you`, reason, t`: `, 2000);
  if (state === 'blocked') return about(t`❌ Blocked`, reason);
  if (state === 'partial') return about(t`🔶 It ends unfinished`, reason);
  if (state === 'closed') return '';
  const wait = wakeAt ? t`, and it waits until ${new Date(wakeAt).toLocaleTimeString('sv-SE')}` : '';
  return hasFailed ? about(t`🔁 Failure ${failures}${wait}`, reason) : oneLine(reason ?? '');
}

function ofWork(record: JournalRecord, run: RunSummary | undefined): string[] {
  if (isRunRecord(record)) return run?.hasSteps ? [ofRun(record, run)] : [];
  if (isAgentRecord(record)) return ofAgent(record);
  switch (record.type) {
    case 'change_checked': {
      const { files, added, removed } = record.total;
      if (files === 0) return [t`It changed no file`];
      const commit = record.commit ? t`, committed as ${record.commit.slice(0, 7)}` : '';
      return [t`It changed ${files} file${files === 1 ? '' : 's'} (+${added} −${removed})${commit}`];
    }
    case 'agent_session':
      if (!record.id) return [t`Its next run starts a new session`];
      return [about(record.is_resumed ? t`It goes on in its session` : t`Its session is`, record.id, ' ')];
    case 'command_output':
      return [...tailOf(record.stdout, '│'), ...tailOf(record.stderr, '!')];
    case 'unit_failed': {
      const { tries, is_final } = record;
      const what = is_final ? t`It is a gap after ${tries} ${tries === 1 ? 'try' : 'tries'}` : t`Try ${tries} failed`;
      return [about(`✗ ${what}`, withRow(record))];
    }
    case 'source_noted':
      return record.notices.map((notice) => about(`⚠️ ${oneLine(record.source)}`, notice));
    case 'picture_read':
      if (record.problem) return [];
      return [about(readBy(record.by), record.source)];
    case 'reply_refused':
      return [about(t`  It is asked again`, record.reason)];
    case 'review_passed':
      return [withFields(record, t`review passed`)];
    case 'lesson':
      return [withFields(record, t`lesson`)];
    // Bookkeeping, which `--json` still has.
    case 'unit_done':
    case 'unit_stopped':
    case 'unit_waiting':
    case 'source_recovered':
    case 'call_sampled':
    case 'part_size':
    case 'part_split':
    case 'batch_split':
    case 'data_received':
      return [];
    default:
      return [withFields(record)];
  }
}

function readBy(reader: string): string {
  return reader === 'model' ? t`A scan or a picture is read by the model` : t`A scan or a picture is read by ${reader}`;
}

function withFields(record: { type: string }, label = oneLine(record.type).replaceAll('_', ' ')): string {
  const fields = Object.entries(record).filter(([name, value]) => !HIDDEN_FIELDS.has(name) && value !== '');
  const shown = fields.map(([name, value]) => `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`);
  return about(label, shown.join(' '));
}

function ofRun(record: RunRecord, { source, isBundled }: RunSummary): string {
  switch (record.type) {
    case 'run_started':
      return about(t`It runs the skill`, record.skill, ' ');
    case 'step_finished': {
      if (isBundled && record.status === 'skipped' && !record.error) return '';
      return about(endingOf(record), record.error?.message ?? record.output, t`: `, 160);
    }
    case 'step_failed':
      return about(t`Step ${record.step} failed`, record.error.message);
    // The subtask's own events show the question and the answer, but not their source.
    case 'run_paused':
      return source ? about(t`Step ${record.step} asks`, record.question, t`: `, 160) : '';
    case 'run_answered':
      return source ? t`Step ${record.step} has your answer` : '';
    default:
      return '';
  }
}

function endingOf({ step, status, ms }: NewRecord<'step_finished'>): string {
  if (status === 'completed') return t`Step ${step} took ${seconds(ms)}`;
  return { skipped: t`Step ${step} skipped`, blocked: t`Step ${step} blocked`, failed: t`Step ${step} failed` }[status];
}

function ofAgent(record: AgentRecord): string[] {
  switch (record.type) {
    case 'agent_turn':
      return [
        record.text.trim() && about('💬', record.text, ' '),
        ...record.calls.map((call) => `→ ${gistOf(call, 160)}`),
      ];
    case 'agent_tool':
      return [
        about(record.outcome === 'failed' ? t`✗ ${record.tool} failed` : `← ${record.tool}`, record.text, t`: `, 120),
      ];
    case 'agent_window':
      return [t`The server takes less than was set, so the window is now ${record.tokens} tokens`];
    case 'agent_closing':
      return [t`Its context is nearly full, and it is asked to save its work`];
    case 'agent_hand_over':
      return [about(t`It goes on in a fresh context`, record.note?.text)];
    default:
      return [];
  }
}

function about(what: string, text: string | undefined, joint = t`: `, length = 400): string {
  const detail = clip(oneLine((text ?? '').slice(0, 8 * length)), length);
  return detail ? what + joint + detail : what;
}

function tailOf(printed: string, mark: string): string[] {
  const lines = printed.split('\n').filter((line) => oneLine(line));
  const cut = lines.length > OUTPUT_LINES ? [`${mark} …`] : [];
  return [...cut, ...lines.slice(-OUTPUT_LINES).map((line) => about(mark, line, ' '))];
}

function seconds(ms: number): string {
  return t`${(ms / 1000).toFixed(1)} s`;
}
