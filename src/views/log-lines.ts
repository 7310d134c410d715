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
  type RunRecord,
  type SubtaskEvent,
} from '../journal/records.js';
import { clip, oneLine } from '../system/text.js';
import type { History, RecordEffect } from './history.js';
import type { RunSummary } from './runs.js';

const OUTPUT_LINES = 12;
const HIDDEN_FIELDS = new Set(['at', 'type', 'run', 'progress', 'scope', 'hop', 'item_number']);
const STOPPED_FOR: Record<StopReason, string> = {
  timeout: 'its time is up',
  lingering: 'it lingered after its tag',
  budget: 'the budget is used up',
  no_worker: 'no worker has its labels',
  person: 'you asked for that',
};

const LEFT_OUT = {
  declined: 'Declined',
  skipped: 'Skipped, and its dependants go on',
  withdrawn: 'Withdrawn, and left out of the results',
};

/** A record as log text, indented within a hop. `history` must have just added the record, and given this `effect`. */
export function logLines(
  entry: JournalEntry,
  { isVoid, run, begun, hasFailed }: RecordEffect,
  { progress }: History,
): string[] {
  const ofUnit = (text: string, { source, isLaterPart }: Partial<RunSummary> = {}): string => {
    const isOneOfMany = source && (isLaterPart || (progress.checkpoint?.total ?? 0) > 1);
    return text && (isOneOfMany ? `  [${oneLine(source)}] ${text}` : `  ${text}`);
  };
  if (isVoid) return [];
  if (begun?.length) return begun.map(({ run, step }) => ofUnit(`Step ${step} is running`, run));
  if (!entry.isKnown) return [ofUnit(withFields(entry.record), run)];
  const { record } = entry;
  const lines = isSubtaskEvent(record)
    ? [ofEvent(record, progress, hasFailed)]
    : ofWork(record, run).map((text) => ofUnit(text, run));
  return lines.filter(Boolean);
}

function ofEvent(event: SubtaskEvent, progress: Progress, hasFailed = false): string {
  switch (event.type) {
    case 'hop_start':
      return `Hop ${event.hop} starts${event.completed > 0 ? ` at ${event.completed}/${event.total}` : ''}`;
    case 'hop_taken':
      return about('  It runs on the worker', event.worker, ' ');
    case 'needs_board':
      return "  It needs the board's machine, and runs there from now on";
    case 'server_wait':
      return `  ${event.wait?.text ?? 'The wait for the server is over'}`;
    case 'activity':
      return event.agent ? about('  →', event.text, ' ') : '';
    case 'agent_denied':
      return about('  ✗ Denied', event.what);
    case 'hop_stop':
      return `  It is being stopped: ${STOPPED_FOR[event.why]}`;
    case 'hop_slept':
      return `  The machine slept, or its clock moved, for ${seconds(event.ms)}`;
    case 'checkpoint':
      return about(`  ${event.completed}/${event.total} finished`, event.next, '. Next: ');
    case 'notes_read':
      return '  It has your note';
    case 'proposed':
      return about('  It asks for subagents of its own', event.project);
    case 'return':
      return about(`  It returns ${event.tag}`, event.tag === 'done' ? event.proof : undefined);
    case 'verdict':
      // Only the head of a family goes on with no hop.
      return outcome(progress, hasFailed) || (progress.hop === 0 ? oneLine(event.checkpoint?.next ?? '') : '');
    case 'growth_decided': {
      const { length } = event.keys;
      const isRounds = event.keys[0]?.startsWith('round ');
      if (length === 0) return '';
      if (event.is_allowed) return `You allowed ${length} more${isRounds ? ` round${length === 1 ? '' : 's'}` : ''}`;
      return isRounds ? 'You ended its rounds' : `You left out ${length} of the findings`;
    }
    case 'flags_accepted':
      return 'You accepted its flags';
    case 'flags_refused':
      return about('You sent its flagged work back', event.text);
    case 'answered':
      return about('You answered', event.text);
    case 'steered':
      return about('Your note', event.text);
    case 'skipped':
      return about('You skipped', event.source);
    case 'stopped':
      return 'You stopped it';
    case 'retried':
      return 'It is reopened';
    case 'outdated':
      return event.sources
        ? about('Edited, and read again', event.sources.join(', '))
        : 'Its input has changed, so it runs again';
    case 'redo':
      return about('You sent it back', event.request);
    case 'redo_dropped':
      return 'The redo is given up, and the earlier result stands';
    case 'allowed':
      return 'You said yes to it';
    case 'closed':
      return about(event.left_out ? LEFT_OUT[event.left_out] : 'Closed', event.reason);
    default:
      return '';
  }
}

function outcome({ state, reason, failures, spent, wakeAt }: Progress, hasFailed: boolean): string {
  if (state === 'done') return about('✅ Done', describeSpent(spent));
  if (state === 'need_user') return about('❓ It needs you', reason, ': ', 2000);
  if (state === 'blocked') return about('❌ Blocked', reason);
  if (state === 'partial') return about('🔶 It ends unfinished', reason);
  if (state === 'closed') return '';
  const wait = wakeAt ? `, and it waits until ${new Date(wakeAt).toLocaleTimeString('sv-SE')}` : '';
  return hasFailed ? about(`🔁 Failure ${failures}${wait}`, reason) : oneLine(reason ?? '');
}

function ofWork(record: JournalRecord, run: RunSummary | undefined): string[] {
  if (isRunRecord(record)) return run?.hasSteps ? [ofRun(record, run)] : [];
  if (isAgentRecord(record)) return ofAgent(record);
  switch (record.type) {
    case 'change_checked': {
      const { files, added, removed } = record.total;
      if (files === 0) return ['It changed no file'];
      const commit = record.commit ? `, committed as ${record.commit.slice(0, 7)}` : '';
      return [`It changed ${files} file${files === 1 ? '' : 's'} (+${added} −${removed})${commit}`];
    }
    case 'agent_session':
      if (!record.id) return ['Its next run starts a new session'];
      return [about(record.is_resumed ? 'It goes on in its session' : 'Its session is', record.id, ' ')];
    case 'command_output':
      return [...tailOf(record.stdout, '│'), ...tailOf(record.stderr, '!')];
    case 'unit_failed': {
      const { tries, is_final } = record;
      const what = is_final ? `It is a gap after ${tries} ${tries === 1 ? 'try' : 'tries'}` : `Try ${tries} failed`;
      return [about(`✗ ${what}`, withRow(record))];
    }
    case 'source_noted':
      return record.notices.map((notice) => about(`⚠️ ${oneLine(record.source)}`, notice));
    case 'picture_read':
      if (record.problem) return [];
      return [
        about(`A scan or a picture is read by ${record.by === 'model' ? 'the model' : record.by}`, record.source),
      ];
    case 'reply_refused':
      return [about('  It is asked again', record.reason)];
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

function withFields(record: { type: string }): string {
  const fields = Object.entries(record).filter(([name, value]) => !HIDDEN_FIELDS.has(name) && value !== '');
  const shown = fields.map(([name, value]) => `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`);
  return about(oneLine(record.type).replaceAll('_', ' '), shown.join(' '));
}

function ofRun(record: RunRecord, { source }: RunSummary): string {
  switch (record.type) {
    case 'run_started':
      return about('It runs the skill', record.skill, ' ');
    case 'step_finished': {
      const ending = record.status === 'completed' ? `took ${seconds(record.ms)}` : record.status;
      return about(`Step ${record.step} ${ending}`, record.error?.message ?? record.output, ': ', 160);
    }
    case 'step_failed':
      return about(`Step ${record.step} failed`, record.error.message);
    // The subtask's own events show the question and the answer, but not their source.
    case 'run_paused':
      return source ? about(`Step ${record.step} asks`, record.question, ': ', 160) : '';
    case 'run_answered':
      return source ? `Step ${record.step} has your answer` : '';
    default:
      return '';
  }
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
        about(record.outcome === 'failed' ? `✗ ${record.tool} failed` : `← ${record.tool}`, record.text, ': ', 120),
      ];
    case 'agent_window':
      return [`The server takes less than was set, so the window is now ${record.tokens} tokens`];
    case 'agent_closing':
      return ['Its context is nearly full, and it is asked to save its work'];
    case 'agent_hand_over':
      return [about('It goes on in a fresh context', record.note?.text)];
    default:
      return [];
  }
}

function about(what: string, text: string | undefined, joint = ': ', length = 400): string {
  const detail = clip(oneLine((text ?? '').slice(0, 8 * length)), length);
  return detail ? what + joint + detail : what;
}

function tailOf(printed: string, mark: string): string[] {
  const lines = printed.split('\n').filter((line) => oneLine(line));
  const cut = lines.length > OUTPUT_LINES ? [`${mark} …`] : [];
  return [...cut, ...lines.slice(-OUTPUT_LINES).map((line) => about(mark, line, ' '))];
}

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}
