import type { Usage } from '../../models/model.js';
import type { AgentPreset, Events } from '../../workspace/agent-preset.js';
import { gistsIn, numbersIn, textsIn, usageIn } from './selectors.js';

/** What is known of one model call so far. */
export interface CallNews {
  id: string;
  model?: string;
  usage?: Usage;
  hasEnded: boolean;
}

/** Told what an agent program does, as it does it, whichever way that is learned. */
export interface AgentListener {
  onSession(id: string): void;
  onActivity(text: string): void;
  onCall(call: CallNews): void;
  /** They add to this run's totals, or replace the session's. */
  onTotals(usage: Usage, of: 'run' | 'session'): void;
  onDenied(what: string, isWrite: boolean): void;
  onWaiting(): void;
  onLimit(resetsAt: number): void;
  /** It replaces an earlier answer or error, because the program may have tried again by itself. */
  onAnswer(text: string): void;
  onError(text: string): void;
}

/** One document of what the program prints. */
export function readOutput(document: unknown, layout: AgentPreset['output'], listener: AgentListener): void {
  for (const id of textsIn(document, layout.session)) listener.onSession(id);
  const answer = textsIn(document, layout.answer);
  if (answer.length > 0) listener.onAnswer(answer.join('\n'));
  for (const error of textsIn(document, layout.error)) listener.onError(error);
  readEvents(document, layout, listener);
  const totals = usageIn(document, layout);
  if (totals) listener.onTotals(totals, layout.totals);
}

/** One document of what it prints, or of its log. */
export function readEvents(document: unknown, layout: Events, listener: AgentListener): void {
  const activity = gistsIn(document, layout.activity).join(' ');
  if (activity) listener.onActivity(activity);
  const writes = gistsIn(document, layout.denied_write);
  for (const what of writes) listener.onDenied(what, true);
  for (const what of gistsIn(document, layout.denied)) listener.onDenied(what, false);
  if (textsIn(document, layout.waiting).length > 0) listener.onWaiting();
  for (const seconds of numbersIn(document, layout.resets_at)) listener.onLimit(seconds * 1000);
  const call = callIn(document, layout);
  if (call) listener.onCall(call);
}

export function callIn(document: unknown, { calls }: Events): CallNews | undefined {
  const [id] = calls ? textsIn(document, calls.id) : [];
  if (!calls || !id) return undefined;
  const hasEnded = calls.end.length === 0 || textsIn(document, calls.end).length > 0;
  return { id, model: textsIn(document, calls.model)[0], usage: usageIn(document, calls), hasEnded };
}
