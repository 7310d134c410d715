import type { AgentRecord, NewRecord } from '../../journal/records.js';
import type { ClippedText } from '../../journal/run-records.js';
import type { ToolCall } from '../../models/model.js';
import { parseJson } from '../../system/documents.js';
import { redact } from '../../system/secrets.js';
import { clip, oneLine } from '../../system/text.js';
import { Headway } from './headway.js';

/** A receipt or an error up to this many characters is shown even in a full context. */
const SHORT_RESULT = 400;

export interface ToolResult extends NewRecord<'agent_tool'> {
  call: ToolCall;
}

export interface Turn extends NewRecord<'agent_turn'> {
  results: ToolResult[];
}

/** One conversation, from its first request until its hand-over. */
interface Context {
  /** The window size that its first request was built for. */
  window: number;
  /** What it knows of the contexts before it. The first has none. */
  past?: { note: ClippedText | undefined; calls: ToolResult[] };
  /** The results from earlier contexts that it opened with. Empty until the model has answered them. */
  carried: ToolResult[];
  /** How many results stayed in the backlog when it opened. */
  waiting: number;
  turns: Turn[];
  /** Every note from a person, with the number of this context's turns that came before it. */
  notes: { text: string; after: number }[];
  /** How many turns it had when its last chance began. */
  closingAt?: number;
}

/** The loop's state, as a fold over its records. Both running and resuming use `apply`. */
export class AgentState {
  window: number;
  context: Context;
  /** Results that wait for a context with room for them, oldest first, by `resultKey`. */
  backlog = new Map<string, ToolResult>();
  readonly headway = new Headway();
  /** Turns since the last stop: in all, and in this context. */
  turnCount = { total: 0, inContext: 0 };
  /** The agent has saved results, and its latest try did not fail. */
  hasSaved = false;
  private readonly savers = new Set<string>();
  private readonly calls = new Map<string, ToolResult>();

  constructor(private readonly configuredWindow: number) {
    this.window = configuredWindow;
    this.context = { window: configuredWindow, carried: [], waiting: 0, turns: [], notes: [] };
  }

  notesAfter(turns: number): string[] {
    return this.context.notes.filter(({ after }) => after === turns).map(({ text }) => text);
  }

  get lastTurn(): Turn | undefined {
    return this.context.turns.at(-1);
  }

  get pendingCall(): ToolCall | undefined {
    return this.lastTurn?.calls[this.lastTurn.results.length];
  }

  /** Undefined until the last chance begins. */
  get closingTurns(): number | undefined {
    const { turns, closingAt } = this.context;
    return closingAt === undefined ? undefined : turns.length - closingAt;
  }

  apply(record: AgentRecord): void {
    switch (record.type) {
      case 'agent_turn':
        this.addTurn(record);
        break;
      case 'agent_tool':
        this.addResult(record);
        break;
      case 'agent_window':
        // Ignored if the user has changed the setting since.
        if (record.configured === this.configuredWindow) this.setWindow(record.tokens);
        break;
      case 'agent_steered':
        this.context.notes.push({ text: record.text, after: this.context.turns.length });
        break;
      case 'agent_closing':
        this.context.closingAt = this.context.turns.length;
        for (const result of this.lastTurn?.results ?? []) this.holdBack(result);
        break;
      case 'agent_hand_over':
        // An agent that missed its last chance could not save what it saw, so those results are shown again.
        this.startContext(record.note, this.missedLastChance() ? this.unsavedResults() : this.lastTurn?.results);
        break;
      case 'agent_stopped':
        this.headway.forgive();
        this.turnCount = { total: 0, inContext: 0 };
        if (record.reason === 'too_long') this.setWindow(this.configuredWindow);
        break;
    }
  }

  private addTurn(record: NewRecord<'agent_turn'>): void {
    if (this.context.turns.length === 0) {
      this.context.carried = [...this.backlog.values()].slice(0, record.carried);
      for (const result of this.context.carried) this.backlog.delete(result.resultKey);
      this.context.waiting = this.backlog.size;
    }
    this.context.turns.push({ ...record, results: [] });
    this.turnCount.total++;
    this.turnCount.inContext++;
  }

  private addResult(record: NewRecord<'agent_tool'>): void {
    const call = this.pendingCall;
    if (!call) return;
    const result = { ...record, call };
    const { outcome, callKey, resultKey, tool } = record;
    this.lastTurn?.results.push(result);
    this.calls.delete(callKey);
    this.calls.set(callKey, { ...result, text: '' });
    this.headway.add(record);
    if (outcome === 'saved') this.savers.add(tool);
    if (this.savers.has(tool)) this.hasSaved = outcome === 'saved';

    if (this.closingTurns === undefined) this.backlog.delete(resultKey);
    else this.holdBack(result);
    if (outcome === 'returned') this.startContext(undefined, this.lastTurn?.results);
  }

  private holdBack(result: ToolResult): void {
    if (needsRoom(result)) this.backlog.set(result.resultKey, result);
  }

  private setWindow(window: number): void {
    this.window = window;
    if (this.context.turns.length === 0) this.context.window = window;
  }

  /** The last chance never began, or ended with a failed call or an empty cut-off reply. */
  private missedLastChance(): boolean {
    const { closingTurns, lastTurn } = this;
    if (!closingTurns || !lastTurn) return closingTurns === 0;
    return lastTurn.results.some(({ outcome }) => outcome === 'failed') || (lastTurn.isCutOff && !lastTurn.text);
  }

  /** The results since the last save. Those of the same turn count, because the model had not seen them yet. */
  private unsavedResults(): ToolResult[] {
    const { carried, turns } = this.context;
    const lastSave = turns.findLastIndex((turn) => turn.results.some((result) => result.outcome === 'saved'));
    return [...(lastSave === -1 ? carried : []), ...turns.slice(Math.max(0, lastSave)).flatMap((turn) => turn.results)];
  }

  private startContext(note: ClippedText | undefined, unseen: ToolResult[] = []): void {
    const owed = unseen.filter(({ outcome }) => outcome === 'ok' || outcome === 'failed');
    this.backlog = new Map([...owed.map((result) => [result.resultKey, result] as const), ...this.backlog]);
    const past = { note: note ?? this.context.past?.note, calls: [...this.calls.values()] };
    const notes = this.context.notes.map(({ text }) => ({ text, after: 0 }));
    this.context = { window: this.window, past, carried: [], waiting: 0, turns: [], notes };
    this.turnCount.inContext = 0;
    this.headway.hasChangedFiles = false;
  }
}

/** A result that needs work from the agent, so a closing context holds it back for the next. */
export function needsRoom({ outcome, text }: ToolResult): boolean {
  return outcome === 'ok' || (outcome !== 'returned' && text.length > SHORT_RESULT);
}

/** A call for display: the tool's name and its argument values. */
export function gistOf({ name, arguments: written }: Pick<ToolCall, 'name' | 'arguments'>, length = 80): string {
  const parsed = parseJson(written) ?? [written];
  const values = Object.values(parsed).map((value) => (typeof value === 'string' ? value : JSON.stringify(value)));
  return clip(oneLine(redact([name, ...values].join(' ')).slice(0, 4 * length)), length);
}

/** A call on one short line. */
export function labelOf(call: ToolCall, length = 160): string {
  return clip(oneLine(`${call.name} ${call.arguments.slice(0, 2 * length)}`), length);
}
