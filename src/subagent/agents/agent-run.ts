import { type Budget, budgetLeft } from '../../board/budget.js';
import { journalOf, recordEvent } from '../../board/events.js';
import type { Usage } from '../../models/model.js';
import { jsonIn } from '../../models/reply-json.js';
import { parseJson } from '../../system/documents.js';
import { t } from '../../system/language.js';
import type { ProgramResult } from '../../system/programs.js';
import { redact } from '../../system/secrets.js';
import { clip, oneLine } from '../../system/text.js';
import type { AgentPreset } from '../../workspace/agent-preset.js';
import type { Settings } from '../../workspace/settings.js';
import type { Account } from '../account.js';
import type { Assignment } from '../assignment.js';
import { briefOnStdin, runAsSubagent, type SubagentCall } from '../command-hop.js';
import { AgentLog } from './agent-log.js';
import { AgentMeter } from './agent-meter.js';
import { type AgentListener, type CallNews, callIn, readEvents, readOutput } from './agent-output.js';
import { argsWith } from './agent-presets.js';
import { rightsOf } from './agent-rights.js';
import { type AgentSession, recordSession, SESSION_ID } from './agent-session.js';
import type { AgentState } from './agent-state.js';
import { beginWait } from './server-wait.js';

const LOG_POLL_MS = 50;
const LONGEST_LINE = 200;
const ANSWER_SHOWN = 4000;

export interface Agent {
  name: string;
  argv: string[];
  preset: AgentPreset;
  state: AgentState;
  settings: Settings;
  account: Account;
}

/** One run of an agent program. What it does and spends is journalled as it comes. */
export class AgentRun implements AgentListener {
  answer = '';
  error: string | undefined;
  resetsAt: number | undefined;
  /** What it was denied, and whether that was a write. */
  readonly denied = new Map<string, boolean>();
  /** A model has answered it. */
  hasCalled = false;
  readonly meter: AgentMeter;
  private session: string | undefined;
  private log: AgentLog | undefined;
  private readonly stopper = new AbortController();
  /** It has asked for a tool since its last call ended, so another call will follow. */
  private isGoingOn = false;
  private release = (): void => {};
  private endWait: (() => void) | undefined;

  /** It charges what the `last` session spent unseen, as when the program outlived a hop that was killed. */
  constructor(
    private readonly assignment: Assignment,
    private readonly agent: Agent,
    private readonly last?: AgentSession,
  ) {
    const { name, preset, settings, account } = agent;
    const planned = assignment.task.model ?? name;
    const reportsCost = preset.output.cost.length > 0;
    const metered = { settings, agent: name, planned, reportsCost, charge: account.charge };
    this.meter = new AgentMeter(metered, last?.calls ?? []);
    this.log = last && this.logOf(last.id);
    for (const document of this.log?.readNew() ?? []) {
      const call = preset.log && callIn(document, preset.log);
      if (call) this.meter.note(call);
    }
    this.meter.settle();
  }

  /** Undefined if it was stopped because the budget has no room for its next call. Throws if that is used up already. */
  async run(): Promise<ProgramResult | undefined> {
    const { account, preset } = this.agent;
    const { format, input_tokens, cost, calls } = preset.output;
    const isMetered = format === 'acp' || input_tokens.length + cost.length > 0 || calls || preset.log?.calls;
    if (isMetered) this.release = await account.reserve({ messages: [] }, this.meter.served);
    else account.check(this.meter.served);
    const poll = setInterval(() => this.guarded(() => this.readLog()), LOG_POLL_MS);
    try {
      return await (format === 'acp' ? this.converse() : this.readPrinted());
    } catch (error) {
      if (error !== this.stopper) throw error;
      return undefined;
    } finally {
      clearInterval(poll);
      this.finish();
    }
  }

  onSession(id: string): void {
    if (id === this.session || !SESSION_ID.test(id)) return;
    this.session = id;
    recordSession(this.assignment, id, id === this.last?.id || undefined);
    if (id !== this.last?.id) this.log = this.logOf(id);
  }

  onActivity(text: string): void {
    this.stopWaiting();
    this.isGoingOn = true;
    const { subtask, brief } = this.assignment;
    const event = { type: 'activity', hop: brief.progress.hop, text: this.line(text), agent: this.agent.name } as const;
    recordEvent(subtask, event, { sync: false });
  }

  onCall(call: CallNews): void {
    if (this.meter.note(call)) this.afterCall();
  }

  onTotals(usage: Usage, of: 'run' | 'session'): void {
    const { output, log } = this.agent.preset;
    this.meter.noteTotals(usage, of);
    // Otherwise they may hold calls that have yet to be seen.
    if (!output.calls && !log?.calls && this.meter.settle()) this.afterCall();
  }

  onDenied(text: string, isWrite: boolean): void {
    const what = this.line(text);
    if (this.denied.has(what)) return;
    this.denied.set(what, isWrite);
    recordEvent(this.assignment.subtask, { type: 'agent_denied', hop: this.assignment.brief.progress.hop, what });
  }

  onWaiting(): void {
    this.endWait ??= beginWait(this.assignment, t`${this.agent.name} has met a rate limit, and waits for its end.`);
  }

  onLimit(resetsAt: number): void {
    this.resetsAt = Math.max(resetsAt, this.resetsAt ?? 0);
  }

  onAnswer(text: string): void {
    [this.answer, this.error] = [text, undefined];
  }

  onError(text: string): void {
    this.error = text;
  }

  private async readPrinted(): Promise<ProgramResult> {
    const { output, resume_args } = this.agent.preset;
    const read = (document: unknown): void => readOutput(document, output, this);
    // Asked for one JSON document, some programs print a list of all their events.
    const readLine = (line: string): void => this.guarded(() => [parseJson(line)].flat().forEach(read));
    const result = await this.start({
      args: argsWith(resume_args, 'session', this.last?.id),
      stdin: briefOnStdin(this.assignment, { isResumed: this.last !== undefined }),
      onLine: output.format === 'json_lines' ? readLine : undefined,
    });
    if (output.format === 'text') this.answer = result.stdout;
    if (output.format === 'json') read(jsonIn(result.stdout));
    return result;
  }

  private async converse(): Promise<ProgramResult> {
    const { subtask, task } = this.assignment;
    const { converse } = await import('./acp.js');
    return converse((pipes) => this.start({ args: [], ...pipes }), {
      listener: this,
      task,
      rights: rightsOf(subtask.workspace, task),
      session: this.last?.id,
      costBefore: this.last?.calls.reduce((sum, { cost = 0 }) => sum + cost, 0) ?? 0,
      brief: (isResumed) => briefOnStdin(this.assignment, { isResumed }),
    });
  }

  private start({ args, signal, ...pipes }: { args: string[] } & Omit<SubagentCall, 'argv'>): Promise<ProgramResult> {
    const { argv, preset, state, account } = this.agent;
    const call = {
      ...pipes,
      argv: [...argv, ...budgetArgs(preset, budgetLeft(account.balances())), ...args],
      env: state.env,
      signal: signal ? AbortSignal.any([signal, this.stopper.signal]) : this.stopper.signal,
    };
    return runAsSubagent(this.assignment, call, state.extras);
  }

  /** A reply that asks for no tool is the last, and is never cut off. */
  private afterCall(): void {
    const { account, preset } = this.agent;
    const { served, isCostPending } = this.meter;
    this.stopWaiting();
    this.hasCalled = true;
    this.release();
    this.release = account.expect(served, { isCostPending });
    const isBlind = preset.output.activity.length + (preset.log?.activity.length ?? 0) === 0;
    const mayGoOn = this.isGoingOn || (isBlind && preset.output.format === 'json_lines' && !this.answer);
    if (mayGoOn && !account.hasRoomForOneMore(served)) this.stopper.abort(this.stopper);
    this.isGoingOn = false;
  }

  private finish(): void {
    try {
      this.readLog({ searches: true });
      this.hasCalled = this.meter.settle() || this.hasCalled;
      this.stopWaiting();
      const { format } = this.agent.preset.output;
      const stdout = redact(this.error ?? this.answer).slice(-ANSWER_SHOWN);
      if (stdout && (format === 'json_lines' || format === 'acp'))
        journalOf(this.assignment.subtask).append({ type: 'command_output', stdout, stderr: '' });
    } finally {
      this.release();
    }
  }

  private readLog(options?: { searches: boolean }): void {
    const layout = this.agent.preset.log;
    if (layout) for (const document of this.log?.readNew(options) ?? []) readEvents(document, layout, this);
  }

  private logOf(session: string): AgentLog | undefined {
    const { state, preset } = this.agent;
    return (
      preset.log &&
      new AgentLog(state.folder ?? this.assignment.task.cwd, argsWith(preset.log.files, 'session', session))
    );
  }

  private stopWaiting(): void {
    this.endWait?.();
    this.endWait = undefined;
  }

  /** A program whose spending cannot be journalled must not go on. */
  private guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.stopper.abort(error);
    }
  }

  private line(text: string): string {
    return clip(
      oneLine(redact(text).slice(0, 20 * LONGEST_LINE)).replaceAll(`${this.assignment.task.cwd}/`, ''),
      LONGEST_LINE,
    );
  }
}

function budgetArgs(preset: AgentPreset, { cost, tokens }: Budget): string[] {
  // Rounded up, so that a program that stops by itself has used up our cap too.
  const cents = cost === undefined ? undefined : (Math.max(1, Math.ceil(cost * 100 - 1e-6)) / 100).toFixed(2);
  return [...argsWith(preset.cost_args, 'cost', cents), ...argsWith(preset.token_args, 'tokens', tokens?.toFixed(0))];
}
