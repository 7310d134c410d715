import { type AgentRecord, isAgentRecord } from '../../journal/records.js';
import type { Model, ToolCall } from '../../models/model.js';
import { statedWindow } from '../../models/server-faults.js';
import { estimateRequest } from '../../models/tokens.js';
import { digestOf } from '../../system/digest.js';
import { Fault, Suspension } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { redact } from '../../system/secrets.js';
import { clip, oneLine } from '../../system/text.js';
import { fillTemplate } from '../../workspace/templates.js';
import type { RunLog } from '../run-log.js';
import type { Steering } from '../steering.js';
import { AgentState, gistOf, labelOf, needsRoom, type Turn } from './agent-state.js';
import { type AgentPrompt, Conversation, flawOf } from './conversation.js';
import { steadyOutput } from './headway.js';
import { spill, spillOutput } from './spill.js';
import { callTool, endsTask, keyOf } from './tool-call.js';

const TURNS_PER_CONTEXT = 200;
const TURNS_IN_ALL = 1000;
/** Turns for the last chance: one to save, one to retry a failed save, and one to write the note. */
const CLOSING_TURNS = 3;
/** The most of a command's output that is shown in a worktree, where the tests run again and again. */
const OUTPUT_TOKENS = 6000;
/** After a too-long error, the window is assumed to be this fraction of the refused request's size. */
const SHRINK = 0.8;

const NO_ANSWER = {
  empty: () => t`gave an empty reply twice in a row. Try again, or use another model.`,
  cut_off: () =>
    t`was cut off at its length limit, also when asked to be brief. Ask for less, or raise the limit on the server.`,
  call_as_text: () =>
    t`wrote a tool call as plain text twice in a row. Check the tool-call parser or chat template of the server.`,
};

export interface AgentOptions extends AgentPrompt, Omit<Steering, 'during'> {
  /** Tells this loop's records from others in the same run. With the same scope, a loop goes on where it was. */
  scope: string;
  model: Model;
  log: RunLog;
  /** When the window is nearly full: throw `Suspension('context')`, or go on in place with an empty context. */
  handOver: 'suspend' | 'continue';
  /** The most turns in one context. With `continue`, where no cap on hops applies, also the most in all. */
  maxTurns?: number;
  /** How often one call may fail, with nothing new. 5 unless set. */
  failureLimit?: number;
  signal?: AbortSignal;
  /** Shows `label` for as long as the work takes. */
  during?<Result>(label: string, work: Promise<Result>): Promise<Result>;
}

/** Runs a model with tools until it answers, and gives that answer: '' if it saved its results and had no more to say. */
export async function runAgentLoop(options: AgentOptions): Promise<string> {
  return new AgentLoop(options).run();
}

class AgentLoop {
  private readonly options: AgentOptions;
  private readonly state: AgentState;
  private readonly conversation: Conversation;

  constructor(options: AgentOptions) {
    const offered = [...options.tools].filter(([, tool]) => !tool.forStepsOnly);
    this.options = { ...options, tools: new Map(offered.map(([name, tool]) => [name, tool.forAgents ?? tool])) };
    this.state = new AgentState(options.model.contextTokens);
    this.conversation = new Conversation(this.options, this.state);
    for (const record of options.log.history)
      if (isAgentRecord(record) && record.scope === options.scope) this.state.apply(record);
  }

  /** Each pass takes its next action from the recorded state, so starting and resuming are the same code. */
  async run(): Promise<string> {
    const { state } = this;
    for (;;) {
      this.options.signal?.throwIfAborted();
      this.checkFailures();
      const { lastTurn: turn, pendingCall: call, closingTurns } = state;
      const hasNote = !call && this.recordNewNotes();
      const hasUnseenResults = state.backlog.size > 0;
      if (call && hasUnseenResults && endsTask(call, this.options.tools)) this.handOver();
      else if (call) await this.runCall(call);
      else if (closingTurns && (closingTurns >= CLOSING_TURNS || turn?.calls.length === 0)) this.handOver();
      else if (!turn || hasNote || !this.isAnswer(turn)) await this.takeTurn();
      else if (hasUnseenResults) this.handOver();
      else return turn.text.trim() && turn.text;
    }
  }

  /** Each note is journalled into the conversation once. True if the model has yet to see one. */
  private recordNewNotes(): boolean {
    const { notes, turns } = this.state.context;
    for (const text of this.options.notes?.().slice(notes.length) ?? []) this.record({ type: 'agent_steered', text });
    return notes.at(-1)?.after === turns.length;
  }

  private during<Result>(label: string, work: Promise<Result>): Promise<Result> {
    return this.options.during?.(label, work) ?? work;
  }

  private isAnswer(turn: Turn): boolean {
    const flaw = flawOf(turn, this.options.tools);
    return turn.calls.length === 0 && (!flaw || (flaw === 'empty' && this.state.hasSaved));
  }

  private async takeTurn(): Promise<void> {
    const { state, conversation } = this;
    const { model, signal } = this.options;
    const { messages, carried } = conversation.next();
    const request = { messages, tools: conversation.offers, signal };
    const estimate = estimateRequest(request);
    const size = estimate + (state.lastTurn?.drift ?? 0);
    if (!state.lastTurn) this.checkRoom();
    else if (size > this.sizeLimit()) return this.endContext();
    if (!this.deservesMoreTurns()) this.checkTurns();
    else if (state.closingTurns === undefined) return this.endContext();

    const last = state.lastTurn?.calls.at(-1);
    const reply = await this.during(
      last ? t`thinking after ${gistOf(last)}` : t`thinking`,
      model.complete(request),
    ).catch((error: unknown) => this.shrinkWindow(error, size));
    if (!reply) return;
    const { text, toolCalls: calls, reasoning, replay, isCutOff, usage } = reply;
    // The floor is for servers that omit cached tokens from the count, or silently drop messages.
    const drift = Math.max(usage.input, Math.ceil(estimate / 2)) - estimate;
    this.record({ type: 'agent_turn', text, calls, reasoning, replay, isCutOff, drift, carried });
    this.checkAnswered();
  }

  private async runCall(call: ToolCall): Promise<void> {
    const { tools, spillDir, signal } = this.options;
    const { writesTo, runsProgram } = tools.get(call.name) ?? {};
    const written = writesTo ? await (await import('../../repo/live-work.js')).watchFiles(writesTo) : undefined;
    const ended = await this.during(
      gistOf(call),
      callTool(call, { tools, signal, isCutOff: this.state.lastTurn?.isCutOff ?? false }),
    );
    const { outcome } = ended;
    const text = redact(ended.text);
    const callKey = keyOf(call);
    const resultKey = digestOf(callKey + (runsProgram ? steadyOutput(text) : text));
    const result = { outcome, callKey, resultKey, wrote: await written?.() };
    // A small model will otherwise make one call over and over.
    const before = this.state.context.turns.at(-2)?.results ?? [];
    const isRepeat = outcome === 'ok' && before.some((earlier) => earlier.resultKey === resultKey);
    const shown = isRepeat ? `${text}\n${fillTemplate('prompts/agent-repeated.md', {})}` : text;
    const room = this.conversation.room.result;
    this.record({
      type: 'agent_tool',
      tool: call.name,
      ...result,
      ...(runsProgram && writesTo
        ? spillOutput(shown, Math.min(room, OUTPUT_TOKENS), spillDir)
        : spill({ text: shown }, room, spillDir)),
      ...(this.state.headway.isProgress(result) && { progress: true }),
    });
    if (ended.outcome === 'returned') throw ended.suspension;
  }

  /** The largest request that may be sent now. */
  private sizeLimit(): number {
    const { window, closingTurns, lastTurn } = this.state;
    const { reserve } = this.conversation.room;
    // The last chance may exceed a window that we only estimated. The server refuses it if it is too long.
    if (closingTurns !== undefined) return this.options.model.contextTokens - reserve / 8;
    // An agent that has just saved and has nothing new to read is probably about to finish, so it gets more room.
    const hasJustSaved =
      lastTurn?.results.some(({ outcome }) => outcome === 'saved') && !lastTurn.results.some(needsRoom);
    return window - (hasJustSaved ? reserve / 2 : reserve);
  }

  private shrinkWindow(error: unknown, size: number): undefined {
    const { lastTurn, context, window } = this.state;
    if (!(error instanceof Fault) || error.kind !== 'too_long' || !(lastTurn || context.past)) throw error;
    const stated = statedWindow(error) ?? Infinity;
    // If our count was within the window that the server states, our count is too low, so shrink from the count.
    const estimated = stated < size ? stated : Math.floor(size * SHRINK);
    // A context's first request has no turns to drop, so only a smaller window can shorten it.
    const tokens = Math.min(estimated, lastTurn ? window : Math.floor(window * SHRINK));
    this.record({ type: 'agent_window', tokens, configured: this.options.model.contextTokens });
    if (lastTurn) this.endContext();
  }

  private endContext(): void {
    if (this.state.closingTurns === undefined) this.record({ type: 'agent_closing' });
    else this.handOver();
  }

  private handOver(): void {
    const { lastTurn, closingTurns } = this.state;
    // Text sent with a tool call is seldom a hand-over note, so it must not replace an earlier note.
    const isNote = closingTurns !== 0 && (lastTurn?.calls.length === 0 || !this.state.context.past?.note);
    const text = isNote ? redact(lastTurn?.text.trim() ?? '') : '';
    const note = text ? spill({ text }, this.conversation.room.note, this.options.spillDir) : undefined;
    this.record({ type: 'agent_hand_over', note });
    if (this.options.handOver === 'suspend') {
      throw new Suspension('context', t`The context is nearly full. The work goes on in a fresh one.`);
    }
  }

  private checkRoom(): void {
    const { room, fixed } = this.conversation;
    if (room.isEnough) return;
    const message = t`The instructions, the task and the tools take about ${fixed} tokens, which leaves no room to work in a window of ${this.state.window}. Shorten the task, or use a model with a larger window (model.context_tokens).`;
    this.record({ type: 'agent_stopped', reason: 'too_long' });
    throw new Fault('too_long', message);
  }

  private checkFailures(): void {
    const { failureLimit = 5 } = this.options;
    const last = this.state.lastTurn?.results.at(-1);
    const times = last && this.state.headway.excess(last.callKey, failureLimit);
    if (!times) return;
    this.record({ type: 'agent_stopped', reason: 'failing_call' });
    const text = oneLine(last.text);
    const isOutput = this.options.tools.get(last.tool)?.runsProgram && text.length > 300;
    const message =
      last.outcome === 'failed'
        ? t`The same tool call failed ${times} times: ${labelOf(last.call)}. ${isOutput ? `…${text.slice(-300)}` : clip(text, 300)}`
        : t`The agent goes round in circles. It wrote what it had written before, ${times} times: ${labelOf(last.call)}.`;
    throw new Fault('permanent', message);
  }

  /** An agent that has used a context's turns, and has been changing files, goes on in a fresh context. */
  private deservesMoreTurns(): boolean {
    const { headway, turnCount } = this.state;
    const isOut = turnCount.inContext >= TURNS_PER_CONTEXT && turnCount.total < TURNS_IN_ALL;
    return isOut && headway.hasChangedFiles && this.options.maxTurns === undefined;
  }

  private checkTurns(): void {
    const { maxTurns, handOver } = this.options;
    const { total, inContext } = this.state.turnCount;
    const isOverInAll = handOver === 'continue' && total >= (maxTurns ?? TURNS_IN_ALL);
    if (!isOverInAll && inContext < (maxTurns ?? TURNS_PER_CONTEXT)) return;
    this.record({ type: 'agent_stopped', reason: 'turns' });
    const message = t`The agent took ${isOverInAll ? total : inContext} turns without finishing. Split the task, or run it again to give it as many more.`;
    throw new Fault('permanent', message);
  }

  /** One reply with neither a call nor an answer gets a reminder. A second in a row is a fault. */
  private checkAnswered(): void {
    const { context, closingTurns } = this.state;
    const misses = context.turns.slice(-2).filter((turn) => turn.calls.length === 0 && !this.isAnswer(turn));
    const flaw = misses[1] && flawOf(misses[1], this.options.tools);
    if (!flaw || closingTurns !== undefined) return;
    const blame = flaw === 'call_as_text' ? undefined : 'input';
    throw new Fault('other', t`The model ${this.options.model.name} ${NO_ANSWER[flaw]()}`, { blame });
  }

  private record(record: AgentRecord): void {
    this.options.log.append({ ...record, scope: this.options.scope });
    this.state.apply(record);
  }
}
