import type { JournalRecord } from '../journal/records.js';

type Level = 'INFO' | 'WARNING' | 'ERROR';
type Module = 'orchestrator' | 'planner' | 'executor' | 'reviewer' | 'self_heal';

const EVENTS = {
  request_started: ['INFO', 'orchestrator'],
  request_resumed: ['INFO', 'orchestrator'],
  complexity_rated: ['INFO', 'planner'],
  plan_made: ['INFO', 'planner'],
  execution_started: ['INFO', 'executor'],
  skill_matched: ['INFO', 'executor'],
  subtask_changed: ['INFO', 'executor'],
  subtask_failed: ['ERROR', 'executor'],
  execution_finished: ['INFO', 'executor'],
  review_passed: ['INFO', 'reviewer'],
  review_failed: ['WARNING', 'reviewer'],
  heal_triggered: ['ERROR', 'self_heal'],
  placeholder_marked: ['WARNING', 'orchestrator'],
  question_dropped: ['WARNING', 'orchestrator'],
  low_confidence: ['WARNING', 'orchestrator'],
  output_truncated: ['WARNING', 'orchestrator'],
  notice: ['WARNING', 'orchestrator'],
  request_paused: ['WARNING', 'orchestrator'],
  request_failed: ['ERROR', 'orchestrator'],
  request_succeeded: ['INFO', 'orchestrator'],
} satisfies Record<string, [Level, Module]>;
export type AskEvent = keyof typeof EVENTS;

const isAskEvent = (event: string): event is AskEvent => Object.hasOwn(EVENTS, event);

export interface LogLine {
  timestamp: string;
  level: Level;
  module: Module;
  event: AskEvent;
  details: Record<string, unknown>;
}

export function logLinesOf(records: Iterable<JournalRecord>): LogLine[] {
  return [...records].flatMap((one) =>
    one.type === 'ask_event' && isAskEvent(one.event) ? logLine(new Date(one.at), one.event, one.details) : [],
  );
}

/** For a process that may not write the request's journal. */
export function unrecordedNotice(message: string): LogLine {
  return logLine(new Date(), 'notice', { message });
}

function logLine(time: Date, event: AskEvent, details: LogLine['details']): LogLine {
  const [level, module] = EVENTS[event];
  return { timestamp: localTime(time), level, module, event, details };
}

/** As in `2026-04-02T11:40:00+08:00`. */
function localTime(time: Date): string {
  const offset = -time.getTimezoneOffset();
  const clock = new Date(time.getTime() + offset * 60_000).toISOString().slice(0, 19);
  const zone = new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16);
  return `${clock}${offset < 0 ? '-' : '+'}${zone}`;
}
