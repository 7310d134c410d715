import type { ClippedText } from '../../journal/run-records.js';
import { type Message, messagesFor, offerOf, type ToolOffer } from '../../models/model.js';
import { estimateRequest, estimateTokens } from '../../models/tokens.js';
import { isRecord, parseJson } from '../../system/documents.js';
import { clip } from '../../system/text.js';
import type { Toolbox } from '../../tools/tool.js';
import { fillTemplate } from '../../workspace/templates.js';
import { withNotes } from '../steering.js';
import { type AgentState, labelOf, needsRoom, type ToolResult, type Turn } from './agent-state.js';
import { roomIn, type TokenRoom } from './room.js';
import { spill } from './spill.js';

export interface AgentPrompt {
  system: string;
  task: string;
  tools: Toolbox;
  /** Huge tool results go to files here. */
  spillDir: string;
}

/** Writes the state of a loop as the messages of its next request. */
export class Conversation {
  readonly offers: ToolOffer[];
  /** The tokens that every context starts with. */
  readonly fixed: number;

  constructor(
    private readonly prompt: AgentPrompt,
    private readonly state: AgentState,
  ) {
    this.offers = [...prompt.tools.values()].map(offerOf);
    this.fixed = estimateRequest({ messages: messagesFor(prompt.system, prompt.task), tools: this.offers });
  }

  get room(): TokenRoom {
    return roomIn(this.state.window, this.fixed);
  }

  /** `carried` is the number of results from earlier contexts that the messages hold. */
  next(): { messages: Message[]; carried: number } {
    const { turns, closingAt = Infinity } = this.state.context;
    const { text, carried } = this.opening();
    const messages = messagesFor(this.prompt.system, withNotes(text, this.state.notesAfter(0)));
    for (const [index, turn] of turns.entries()) {
      messages.push(...this.messagesOf(turn, index + 1 >= closingAt));
      const content = this.userTextAfter(turn, index + 1);
      if (content) messages.push({ role: 'user', content });
    }
    return { messages, carried };
  }

  private userTextAfter(turn: Turn, count: number): string {
    const notes = this.state.notesAfter(count);
    if (count === this.state.context.closingAt) return withNotes(this.lastChance(), notes);
    if (turn.calls.length > 0) return withNotes('', notes);
    const flaw = flawOf(turn, this.prompt.tools);
    return !flaw && notes.length > 0
      ? withNotes('', notes, true)
      : withNotes(agentPrompt('no-answer', { flaw }), notes);
  }

  private opening(): { text: string; carried: number } {
    const { context, backlog } = this.state;
    if (!context.past) return { text: this.prompt.task, carried: 0 };
    const room = roomIn(context.window, this.fixed);
    const show = (result: ToolResult) => ({ call: labelOf(result.call), text: this.shown(result, room.result) });
    const results =
      context.turns.length > 0
        ? context.carried.map(show)
        : firstWithin(backlog.values(), room.result, show, ({ call, text }) => call + text);
    const waiting = context.turns.length > 0 ? context.waiting : backlog.size - results.length;
    const calls = firstWithin(context.past.calls.toReversed(), room.callList, lineOf, (line) => line).reverse();
    const text = agentPrompt('hand-over', {
      task: this.prompt.task,
      hasDiff: this.prompt.tools.has('show_diff'),
      note: context.past.note && this.shown(context.past.note, room.note),
      calls,
      earlier: context.past.calls.length - calls.length,
      results,
      waiting,
    });
    return { text, carried: results.length };
  }

  private messagesOf(turn: Turn, isClosing: boolean): Message[] {
    const { text, calls, reasoning, replay } = turn;
    // A flawed reply is clipped to save tokens. It is never empty, which some servers refuse.
    const content = calls.length > 0 || !flawOf(turn, this.prompt.tools) ? text : clip(text.trim(), 300) || '…';
    const results = turn.results.map((result): Message => {
      const isHeld = isClosing && needsRoom(result);
      const content = isHeld ? agentPrompt('held-result', { outcome: result.outcome }) : this.shown(result, Infinity);
      return { role: 'tool', callId: result.call.id, content };
    });
    return [{ role: 'assistant', content, toolCalls: calls, reasoning, replay }, ...results];
  }

  private lastChance(): string {
    const savers = [...this.prompt.tools.values()].filter((tool) => tool.savesResults).map((tool) => tool.name);
    return agentPrompt('last-chance', { savers, words: Math.floor(this.room.note / 2) });
  }

  private get readsByLine(): boolean {
    return 'start_line' in Object(this.prompt.tools.get('read_file')?.parameters.properties);
  }

  private shown(excerpt: ClippedText, tokens: number): string {
    const { text, whole } = spill(excerpt, tokens, this.prompt.spillDir);
    if (!whole) return text || '(no output)';
    // The next page is a little shorter than the head, so that it is not cut as well.
    const lines = text.split('\n').length - 1;
    const readOn =
      this.readsByLine && text.endsWith('\n')
        ? { path: whole.file, start_line: lines + 1, end_line: lines + Math.ceil(lines * 0.6) }
        : { path: whole.file, offset: text.length, limit: Math.ceil(text.length * 0.8) };
    return agentPrompt('cut-result', {
      text,
      ...whole,
      readOn: this.prompt.tools.has('read_file') && JSON.stringify(readOn),
    });
  }
}

/** Why a reply without calls is not an answer. */
export function flawOf({ text, isCutOff }: Turn, tools: Toolbox): 'cut_off' | 'empty' | 'call_as_text' | undefined {
  if (isCutOff) return 'cut_off';
  if (text.trim() === '') return 'empty';
  const [first] = [parseJson(text)].flat();
  const isBareCall =
    isRecord(first) && tools.has(String(first.name)) && ('arguments' in first || 'parameters' in first);
  return isBareCall || /^\s*(<\|?tool_call\|?>|<function=|\[TOOL_CALLS\])/.test(text) ? 'call_as_text' : undefined;
}

function lineOf({ call, outcome, whole }: ToolResult): string {
  // What was read matters more to the next context than the wording of what was saved.
  return `${labelOf(call, outcome === 'saved' ? 80 : 200)} (${outcome}${whole ? `; its whole result is in ${whole.file}` : ''})`;
}

/** The first items that fit in `tokens` together, and always one. */
function firstWithin<Item, Shown>(
  items: Iterable<Item>,
  tokens: number,
  show: (item: Item) => Shown,
  textOf: (shown: Shown) => string,
): Shown[] {
  const taken: Shown[] = [];
  let used = 0;
  for (const item of items) {
    const shown = show(item);
    used += estimateTokens(textOf(shown)) + 4;
    if (used > tokens && taken.length > 0) break;
    taken.push(shown);
  }
  return taken;
}

function agentPrompt(name: string, values: object): string {
  return fillTemplate(`prompts/agent-${name}.md`, values);
}
