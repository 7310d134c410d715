import { Fault } from '../system/errors.js';

export interface ToolCall {
  id: string;
  name: string;
  /** JSON text as the model wrote it, which may be malformed. */
  arguments: string;
  /** What the server attached to the call and demands back with it, such as Gemini's thought signature. */
  extra?: unknown;
}

export interface Image {
  type: 'image/png' | 'image/jpeg';
  bytes: Uint8Array;
}

/** Reasoning that a server wants back as it gave it, with the results of the calls that it led to. */
export interface Replay {
  /** The protocol and the model. No other is sent any of the turn's reasoning. */
  writer: string;
  /** Only `replay.ts` reads this. */
  sealed?: string;
  /** The room that it takes in the window. */
  tokens?: number;
}

export type Message =
  | { role: 'system'; content: string }
  | { role: 'user'; content: string; image?: Image }
  | { role: 'assistant'; content: string; toolCalls?: ToolCall[]; reasoning?: string; replay?: Replay }
  | { role: 'tool'; callId: string; content: string };

/** The start of a conversation. An empty system prompt is left out. */
export function messagesFor(system: string, task: string): Message[] {
  return [...(system ? [{ role: 'system' as const, content: system }] : []), { role: 'user', content: task }];
}

export interface ToolOffer {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

/** Only the fields of a tool that a model is shown. */
export const offerOf = ({ name, description, parameters }: ToolOffer): ToolOffer => ({ name, description, parameters });

export interface ModelRequest {
  messages: Message[];
  tools?: ToolOffer[];
  /** A JSON Schema for the reply. A server may ignore it, so the reply must still be checked. */
  schema?: Record<string, unknown>;
  maxTokens?: number;
  temperature?: number;
  signal?: AbortSignal;
  listener?: AnswerListener;
}

/** Told of an answer as it arrives. */
export interface AnswerListener {
  /** For any status. */
  onHeaders(headers: Pick<Headers, 'get'>): void;
  /** Any bytes of the body, a keep-alive too. */
  onBytes(): void;
  /** Text, thinking or a tool call, as opposed to a keep-alive or the opening of an empty message. */
  onOutput(): void;
}

export interface Usage {
  /** All of the prompt, with the cached and the written-to-cache tokens. */
  input: number;
  /** All that the model wrote, with its thinking. */
  output: number;
  /** The part of `input` that was read from the server's cache. */
  cachedInput?: number;
  /** The part of `input` that was written to the server's cache. */
  cacheWrite?: number;
  /** The part of `output` that was thinking. */
  thinking?: number;
  /** US dollars, where the server says what it charged. */
  cost?: number;
  /** The server gave no figures, so these were counted from the text. */
  isEstimate?: boolean;
}

export interface ModelReply {
  /** Without any leading `<think>` block. */
  text: string;
  toolCalls: ToolCall[];
  /** Some servers demand this back with the tool calls that it led to. */
  reasoning?: string;
  replay?: Replay;
  /** The reply stopped at a length limit. */
  isCutOff: boolean;
  usage: Usage;
}

/** A reply that was paid for and holds no answer, such as a refusal. */
export class UnusableReply extends Fault {
  constructor(
    fault: Fault,
    readonly usage: Usage,
  ) {
    super(fault.kind, fault.message, fault);
  }
}

/** The server takes no more requests for now. It is not a failure. */
export class Throttled extends Fault {
  constructor(message: string, retryAfterMs?: number) {
    super('network', message, { retryAfterMs, blame: 'server' });
  }
}

/** The interface of every protocol. */
export interface Model {
  name: string;
  contextTokens: number;
  /** Never retries a failure, because the breaker owns retries. A failure is a `Fault`; an abort throws its reason. */
  complete(request: ModelRequest): Promise<ModelReply>;
}
