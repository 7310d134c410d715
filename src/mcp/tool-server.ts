import { setImmediate } from 'node:timers/promises';
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult, PrimitiveSchemaDefinition, ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { NextCommand } from '../hosts/next-step.js';
import { digestOf } from '../system/digest.js';
import { replaceFile } from '../system/durable.js';
import { messageOf } from '../system/errors.js';
import { inLanguage } from '../system/language.js';
import { redact } from '../system/secrets.js';
import { clip } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';

/** Longer replies are cut and saved to a file, to spare the caller's context. */
const REPLY_LIMIT = 6000;
/** How long to wait for the user's answer. */
const ANSWER_TIMEOUT_MS = 60 * 60 * 1000;

interface CallContext {
  /** The client has cancelled the call, or gone. */
  signal: AbortSignal;
  /** Adds a line at the start of the reply. */
  onNotice(text: string): void;
  /** Goes to the client's display, and not to its model. */
  onProgress(text: string): void;
  /** Present if the client can put a question to the person itself. Anything but a yes is a no. */
  confirm?(question: string): Promise<boolean>;
  /** Why `confirm` gave no. A client that runs with no person, as `claude -p` does, cancels every question. */
  whyNot(): string;
  /** The same for a free-text question. Undefined if the user declines. */
  ask?(question: string): Promise<string | undefined>;
}

interface ToolDefinition<Shape extends z.ZodRawShape> {
  description: string;
  input: Shape;
  annotations?: ToolAnnotations;
  run(args: z.infer<z.ZodObject<Shape>>, context: CallContext): string | Promise<string>;
}

/** Wraps the MCP server so that every tool gets short, redacted replies and a way to ask the user. */
export class ToolServer {
  private readonly leaving = new AbortController();
  private readonly inFlight = new Set<Promise<unknown>>();

  constructor(
    readonly server: McpServer,
    readonly workspace: Workspace,
  ) {}

  tool<Shape extends z.ZodRawShape>(name: string, definition: ToolDefinition<Shape>): void {
    const { description, annotations, input, run } = definition;
    // Strict, so that a misspelt argument is an error and not a call that quietly means something else.
    const inputSchema: z.ZodType = z.strictObject(input);
    this.server.registerTool(name, { description, annotations, inputSchema }, (args, extra) => {
      const signal = AbortSignal.any([extra.signal, this.leaving.signal]);
      const progressToken = extra._meta?.progressToken;
      const notices: string[] = [];
      let progress = 0;
      const context: CallContext = {
        signal,
        onNotice: (text) => void notices.push(text),
        onProgress(text) {
          if (progressToken === undefined) return;
          const params = { progressToken, progress: ++progress, message: redact(text) };
          extra.sendNotification({ method: 'notifications/progress', params }).catch(() => {});
        },
        ...this.person(signal),
      };
      const work = async (): Promise<string> => {
        const text = await run(args as Parameters<typeof run>[0], context);
        return [...notices, text].join('\n');
      };
      return inLanguage('en', () => this.reply(work));
    });
  }

  /** Aborts the calls in flight, and waits for their replies. */
  async leave(): Promise<void> {
    await setImmediate();
    this.leaving.abort();
    await Promise.all(this.inFlight);
    await setImmediate();
  }

  private async reply(work: () => Promise<string>): Promise<CallToolResult> {
    const content = (text: string): CallToolResult['content'] => [{ type: 'text', text: this.fit(redact(text)) }];
    const replying = work().then(
      (text) => ({ content: content(text) }),
      (error: unknown) => ({ content: content(messageOf(error)), isError: true }),
    );
    this.inFlight.add(replying);
    return replying.finally(() => this.inFlight.delete(replying));
  }

  /** The end is kept too, because it names the next call. */
  private fit(text: string): string {
    if (text.length <= REPLY_LIMIT) return text;
    const file = `${this.workspace.run}/replies/${digestOf(text)}.md`;
    replaceFile(file, text);
    const end = text.slice(-500).replace(/^[^\n]*\n?/, '');
    const gap = `\n[Cut short. All ${text.length} characters are in ${file}]\n`;
    return clip(text, REPLY_LIMIT - gap.length - end.length) + gap + end;
  }

  private person(signal: AbortSignal): Pick<CallContext, 'confirm' | 'ask' | 'whyNot'> {
    let wasCancelled = false;
    const whyNot = (): string =>
      wasCancelled ? 'nobody could be asked, or the question was dismissed' : 'the user did not approve';
    const elicit = async (question: string, name: string, field: PrimitiveSchemaDefinition): Promise<unknown> => {
      const { action, content } = await this.server.server.elicitInput(
        {
          message: redact(question),
          requestedSchema: { type: 'object', properties: { [name]: field }, required: [name] },
        },
        { signal, timeout: ANSWER_TIMEOUT_MS },
      );
      wasCancelled = action === 'cancel';
      return action === 'accept' ? content?.[name] : undefined;
    };
    if (!this.server.server.getClientCapabilities()?.elicitation?.form) return { whyNot };
    return {
      whyNot,
      confirm: async (question) => (await elicit(question, 'approve', { type: 'boolean' })) === true,
      ask: async (question) => (await elicit(question, 'answer', { type: 'string' })) as string | undefined,
    };
  }
}

export function asToolCall({ verb, ...args }: NextCommand): string {
  return `tasks_${verb} ${JSON.stringify(verb === 'answer' ? { ...args, text: 'TEXT' } : args)}`;
}

export const READ_ONLY: ToolAnnotations = { readOnlyHint: true };

/** Whether a job is confined is the user's choice, so there is no field for that. */
export const codeFields = {
  repo: z.string().optional().describe('A git repository that the goal is to change'),
  check: z.string().optional().describe('Its test command'),
  setup: z.string().optional(),
  hosts: z.array(z.string()).optional().describe('That its sandbox may reach'),
};

export const projectField = z.string().optional().describe('May be left out where only one can be meant');
export const handWrittenField = z.boolean().optional().describe('The subtasks of no project');
export const idField = z.string().describe("A subtask's id or name");
export const approvalField = z.string().optional().describe("The user's own words of approval, quoted exactly");
