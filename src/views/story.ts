import type { StopReason } from '../board/events.js';
import { advance, newProgress } from '../board/progress.js';
import { gistOf } from '../engine/agent/agent-state.js';
import {
  type AgentRecord,
  isAgentRecord,
  isRunRecord,
  isSubtaskEvent,
  type JournalRecord,
  type RunRecord,
  type SubtaskEvent,
} from '../journal/records.js';
import { describeSpent } from '../report/report.js';
import { clip, oneLine } from '../system/text.js';

const OUTPUT_LINES = 12;
/** Bookkeeping, which `--json` still has. */
const UNTOLD = new Set(['unit_done', 'unit_stopped', 'part_size', 'data_received']);
const UNTOLD_FIELDS = new Set(['at', 'type', 'run', 'progress', 'scope', 'hop', 'item_number']);
const STOPPED_FOR: Record<StopReason, string> = {
  timeout: 'its time is up',
  lingering: 'it lingered after its tag',
  budget: 'the budget is used up',
  no_worker: 'no worker has its labels',
  person: 'you asked for that',
};

/** Turns one subtask's records, in their order, into lines for a person. What happens within a hop is indented. */
export class Story {
  readonly progress = newProgress();
  /** The steps of the current run that have yet to be mentioned. */
  private unmentioned = new Set<string>();
  private isMeta = false;

  tell(record: JournalRecord): string[] {
    const { revision } = this.progress;
    const wasStopped = this.progress.open?.stoppedFor !== undefined;
    advance(this.progress, record);
    const event = isSubtaskEvent(record) ? record : undefined;
    // A decision that was overtaken changed nothing.
    if ((event?.type === 'hop_start' || event?.type === 'verdict') && this.progress.revision === revision) return [];
    // A person and a supervisor may both stop one hop.
    if (event?.type === 'hop_stop' && wasStopped) return [];
    const told = event ? this.ofLine(event) : this.ofWork(record).map((text) => text && `  ${text}`);
    return told.filter(Boolean);
  }

  private ofLine(event: SubtaskEvent): string[] {
    switch (event.type) {
      case 'hop_start':
        return [`Hop ${event.hop} starts${event.completed > 0 ? ` at ${event.completed}/${event.total}` : ''}`];
      case 'hop_taken':
        return [about('  It runs on the worker', event.worker, ' ')];
      case 'needs_board':
        return ["  It needs the board's machine, and runs there from now on"];
      case 'hop_stop':
        return [`  It is being stopped: ${STOPPED_FOR[event.why]}`];
      case 'hop_slept':
        return [`  The machine slept, or its clock moved, for ${seconds(event.ms)}`];
      case 'checkpoint':
        return [about(`  ${event.completed}/${event.total} finished`, event.next, '. Next: ')];
      case 'activity': {
        const steps = event.text.split(', ').map((label) => label.replace(/:.*/, ''));
        return steps.filter((step) => this.unmentioned.delete(step)).map((step) => `  Step ${step} is running`);
      }
      case 'notes_read':
        return ['  It has your note'];
      case 'proposed':
        return [about('  It asks for subagents of its own', event.project)];
      case 'return':
        return [about(`  It returns ${event.tag}`, event.tag === 'done' ? event.proof : undefined)];
      case 'verdict':
        return [this.outcome()];
      case 'answered':
        return [about('You answered', event.text)];
      case 'steered':
        return [about('Your note', event.text)];
      case 'skipped':
        return [about('You skipped', event.source)];
      case 'stopped':
        return ['You stopped it'];
      case 'retried':
        return ['It is reopened'];
      case 'closed':
        return [about('Closed', event.reason)];
      default:
        return [];
    }
  }

  private outcome(): string {
    const { state, reason, failures, spent, wakeAt } = this.progress;
    if (state === 'done') return about('✅ Done', describeSpent(spent));
    if (state === 'need_user') return about('❓ It needs you', reason, ': ', 2000);
    if (state === 'blocked') return about('❌ Blocked', reason);
    if (state === 'partial') return about('🔶 It ends unfinished', reason);
    if (state === 'closed') return '';
    const wait = wakeAt ? `, and it waits until ${new Date(wakeAt).toLocaleTimeString('sv-SE')}` : '';
    return failures > 0 ? about(`🔁 Failure ${failures}${wait}`, reason) : oneLine(reason ?? '');
  }

  private ofWork(record: JournalRecord): string[] {
    if (isRunRecord(record)) return [this.ofRun(record)];
    if (isAgentRecord(record)) return ofAgent(record);
    if (record.type === 'command_output') return [...tailOf(record.stdout, '│'), ...tailOf(record.stderr, '!')];
    if (UNTOLD.has(record.type)) return [];
    const fields = Object.entries(record).filter(([name, value]) => !UNTOLD_FIELDS.has(name) && value !== '');
    const shown = fields.map(([name, value]) => `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`);
    return [about(oneLine(record.type).replaceAll('_', ' '), shown.join(' '))];
  }

  private ofRun(record: RunRecord): string {
    switch (record.type) {
      case 'run_started':
        // A standard skill is one agent, whose turns say it all.
        this.isMeta = record.plan.length > 1 || record.plan[0]?.[1] !== 'agent';
        this.unmentioned = new Set(this.isMeta ? record.plan.map(([step]) => step) : []);
        return this.isMeta ? about('It runs the skill', record.skill, ' ') : '';
      case 'step_finished': {
        this.unmentioned.delete(record.step);
        if (!this.isMeta) return '';
        const ending = record.status === 'completed' ? `took ${seconds(record.ms)}` : record.status;
        return about(`Step ${record.step} ${ending}`, record.error?.message ?? record.output, ': ', 160);
      }
      case 'step_failed':
        return this.isMeta ? about(`Step ${record.step} failed`, record.error.message) : '';
      default:
        return '';
    }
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
