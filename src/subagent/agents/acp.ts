import { resolve } from 'node:path';
import { PassThrough } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { Task } from '../../board/subtask.js';
import type { Usage } from '../../models/model.js';
import { isRecord, parseJson } from '../../system/documents.js';
import { messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { ProgramResult } from '../../system/programs.js';
import { isWithin, realPath } from '../../system/real-paths.js';
import { PROGRAM, packageVersion } from '../../workspace/paths.js';
import type { SubagentCall } from '../command-hop.js';
import type { AgentListener } from './agent-output.js';
import type { Rights } from './agent-rights.js';

/** How long a program may take to leave once its input has ended. */
const LEAVING_MS = 2000;
const WRITES: (acp.ToolKind | null | undefined)[] = ['edit', 'delete', 'move'];
const count = z
  .number()
  .min(0)
  .nullish()
  .transform((value) => value ?? 0);
/** Not in the stable protocol yet, though the programs send it. */
const usageSchema = z.object({
  usage: z.object({
    totalTokens: count,
    inputTokens: count,
    outputTokens: count,
    thoughtTokens: count,
    cachedReadTokens: count,
    cachedWriteTokens: count,
  }),
});

interface Conversation {
  listener: AgentListener;
  task: Task;
  rights: Rights | undefined;
  /** The one to go on in. */
  session: string | undefined;
  /** What that has cost so far. A program gives the cost of its whole session. */
  costBefore: number;
  brief(isResumed: boolean): string;
}

/** Has one turn with a program that speaks the Agent Client Protocol on its stdin and stdout. */
export async function converse(
  start: (pipes: Omit<SubagentCall, 'argv'>) => Promise<ProgramResult>,
  conversation: Conversation,
): Promise<ProgramResult> {
  const stdin = new PassThrough().on('error', () => {});
  const incoming = new TransformStream<acp.AnyMessage, acp.AnyMessage>();
  const inbox = incoming.writable.getWriter();
  const onLine = (line: string): void => {
    const message = parseJson(line);
    if (isRecord(message)) inbox.write(message as acp.AnyMessage).catch(() => {});
  };
  const writable = new WritableStream<acp.AnyMessage>({
    write: (message) => void stdin.write(`${JSON.stringify(message)}\n`),
  });
  const lingering = new AbortController();
  let hasExited = false;
  const running = start({ stdin, onLine, signal: lingering.signal })
    .catch((error): ProgramResult => {
      if (error !== lingering) throw error;
      return { exitCode: undefined, stdout: '', stderr: '', timedOut: false, problem: undefined };
    })
    .finally(() => {
      hasExited = true;
      inbox.close().catch(() => {});
    });
  const talking = new Turn(conversation).run({ readable: incoming.readable, writable }).then(
    () => true,
    (error) => {
      const detail = error instanceof acp.RequestError && error.data ? ` ${JSON.stringify(error.data)}` : '';
      // If it only went away, its stderr says why.
      if (!hasExited || error instanceof acp.RequestError) conversation.listener.onError(messageOf(error) + detail);
      return false;
    },
  );
  void talking.then(() => {
    stdin.end();
    setTimeout(() => lingering.abort(lingering), LEAVING_MS).unref();
  });
  const [result, hasAnswered] = await Promise.all([running, talking]);
  return hasAnswered ? { ...result, problem: undefined } : result;
}

class Turn {
  /** While a session is loaded, its history is sent again. */
  private isPrompted = false;
  private text = '';
  private cost = 0;
  private readonly tools = new Map<string, acp.ToolCallUpdate>();
  private readonly cwd: string;

  constructor(private readonly conversation: Conversation) {
    this.cwd = conversation.rights?.folder ?? conversation.task.cwd;
  }

  run(stream: acp.Stream): Promise<void> {
    return acp
      .client({ name: PROGRAM })
      .onNotification('session/update', ({ params }) => this.note(params.update))
      .onRequest('session/request_permission', ({ params }) => this.decide(params))
      .connectWith(stream, (agent) => this.talk(agent));
  }

  private async talk(agent: acp.ClientContext): Promise<void> {
    const { listener, session, costBefore, brief } = this.conversation;
    const clientInfo = { name: PROGRAM, version: packageVersion() };
    const { agentCapabilities } = await agent.request<acp.InitializeResponse>('initialize', {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientInfo,
    });
    const place = { cwd: this.cwd, mcpServers: [] };
    if (session && !agentCapabilities?.loadSession) throw new Error(t`It cannot load a session.`);
    if (session) await agent.request('session/load', { ...place, sessionId: session });
    const sessionId = session ?? (await agent.request<acp.NewSessionResponse>('session/new', place)).sessionId;
    listener.onSession(sessionId);
    this.isPrompted = true;
    const prompt = [{ type: 'text' as const, text: brief(session !== undefined) }];
    const reply = await agent.request<acp.PromptResponse>('session/prompt', { sessionId, prompt });
    listener.onAnswer(this.text);
    // Less than before means that it has counted from nothing again.
    const cost = this.cost >= costBefore ? this.cost - costBefore : this.cost;
    listener.onTotals({ ...usageOf(reply), cost: cost || undefined }, 'run');
    if (reply.stopReason !== 'end_turn') listener.onError(t`It stopped for ${reply.stopReason}.`);
  }

  private note(update: acp.SessionUpdate): void {
    if (!this.isPrompted) return;
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text')
      this.text += update.content.text;
    if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') this.cost = update.cost.amount;
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') this.noteTool(update);
  }

  private noteTool(update: acp.ToolCallUpdate): acp.ToolCallUpdate {
    const known = this.tools.get(update.toolCallId);
    const tool = { ...known, ...Object.fromEntries(Object.entries(update).filter(([, value]) => value != null)) };
    this.tools.set(update.toolCallId, tool as acp.ToolCallUpdate);
    // The answer is what it says after its last tool.
    if (!known) this.text = '';
    if (update.title && update.title !== known?.title) this.conversation.listener.onActivity(update.title);
    return tool as acp.ToolCallUpdate;
  }

  /** Never "always", which a program may save in its settings. */
  private decide({ toolCall, options }: acp.RequestPermissionRequest): acp.RequestPermissionResponse {
    const tool = this.noteTool(toolCall);
    const option = (kind: acp.PermissionOptionKind) => options.find((one) => one.kind === kind);
    const allowing = this.allows(tool) ? option('allow_once') : undefined;
    if (!allowing)
      this.conversation.listener.onDenied(tool.title ?? tool.kind ?? t`a tool`, WRITES.includes(tool.kind));
    const { optionId } = allowing ?? option('reject_once') ?? {};
    return { outcome: optionId === undefined ? { outcome: 'cancelled' } : { outcome: 'selected', optionId } };
  }

  private allows({ kind, locations, rawInput }: acp.ToolCallUpdate): boolean {
    const { rights, task } = this.conversation;
    if (!rights) return false;
    const paths = (locations ?? []).map(({ path }) => realPath(resolve(this.cwd, path)));
    const areWithin = (places: string[]): boolean =>
      paths.length > 0 && paths.every((path) => places.some((place) => isWithin(realPath(place), path)));
    if (WRITES.includes(kind))
      return areWithin([rights.write]) && !paths.includes(realPath(resolve(rights.write, '.git')));
    if (kind === 'read' || kind === 'search') return areWithin([rights.write, ...rights.files, ...rights.folders]);
    if (kind === 'execute') return task.grants.includes('commands');
    if (kind !== 'fetch') return false;
    const urls = JSON.stringify(rawInput ?? '').match(/https?:\/\/[^\s"\\]+/g) ?? [];
    const isSource = (url: string): boolean => URL.canParse(url) && rights.hosts.includes(new URL(url).hostname);
    return task.grants.includes('web') || (urls.length > 0 && urls.every(isSource));
  }
}

/** Some programs count cached tokens and thinking within the input and the output, and some beside them. */
function usageOf(reply: unknown): Usage {
  const usage = usageSchema.safeParse(reply).data?.usage;
  if (!usage) return { input: 0, output: 0 };
  const { totalTokens, inputTokens, outputTokens, thoughtTokens, cachedReadTokens, cachedWriteTokens } = usage;
  const withCached = inputTokens + cachedReadTokens + cachedWriteTokens;
  const input = withCached + outputTokens <= totalTokens ? withCached : inputTokens;
  const output = Math.max(outputTokens, totalTokens - input);
  return { input, output, cachedInput: cachedReadTokens, cacheWrite: cachedWriteTokens, thinking: thoughtTokens };
}
