import { Journal } from '../journal/journal.js';
import { InputError } from '../system/errors.js';
import type { Workspace } from '../workspace/paths.js';
import { askIds } from './ask-journal.js';
import { type LogLine, logLinesOf } from './log.js';

interface Metrics {
  /** Those that have succeeded or failed. One that was resumed counts once, by its latest ending. */
  requests: number;
  /** From 0 to 1. */
  error_rate: number;
  /** The mean of the final scores, or null if nothing was reviewed. */
  output_score: number | null;
  /** Requests that needed healing. */
  heal_trigger_count: number;
  degraded_mode_count: number;
}

/** Counted from the journals of `ask`. */
export function metrics(workspace: Workspace): Metrics {
  const isEnding = ({ event }: LogLine): boolean => event === 'request_succeeded' || event === 'request_failed';
  const logs = askIds(workspace).map((id) => logLinesOf(new Journal(workspace, id).readNew()));
  const endings = logs.flatMap((log) => log.findLast(isEnding) ?? []);
  const scores = endings.flatMap(({ details: { quality_score: score } }) => (typeof score === 'number' ? score : []));
  return {
    requests: endings.length,
    error_rate: mean(endings.map(({ event }) => Number(event === 'request_failed'))) ?? 0,
    output_score: mean(scores),
    heal_trigger_count: endings.filter(({ details }) => details.heal_triggered).length,
    degraded_mode_count: endings.filter(({ details }) => details.degraded_mode).length,
  };
}

/** The log lines of one request or of all, in order of time. */
export function askLogs(workspace: Workspace, id?: string): LogLine[] {
  const ids = askIds(workspace);
  if (id !== undefined && !ids.includes(id))
    throw new InputError(`There is no request "${id}". Give the id from a response, or none to see all.`);
  return logLinesOf(
    (id === undefined ? ids : [id])
      .flatMap((one) => [...new Journal(workspace, one).readNew()].filter(({ type }) => type === 'ask_event'))
      .sort((a, b) => a.at.localeCompare(b.at)),
  );
}

function mean(values: number[]): number | null {
  if (values.length === 0) return null;
  return Number((values.reduce((sum, value) => sum + value, 0) / values.length).toPrecision(4));
}
