import type { TextBlockParam } from '@anthropic-ai/sdk/resources/messages';
import { estimateTokens } from '../../tokens.js';
import type { MessagesBody } from './request.js';

const MARK = { cache_control: { type: 'ephemeral' } } as const;
/** A shorter start is seldom cached. */
const LEAST_TOKENS = 1024;

interface Opening {
  /** The tools and the system prompt, which the server puts first. */
  head: string;
  task: string;
}

/**
 * Marks what a later request will begin with. A write to the cache costs more than plain input, so text that is sent
 * only once gets no mark. What units have in common is learned from the request before.
 */
export function cacheMarker(): (body: MessagesBody) => void {
  let before: Opening | undefined;
  let shared: number | undefined;

  return ({ system, tools, messages }) => {
    const markSystem = (): unknown => Object.assign(system?.at(-1) ?? {}, MARK);
    const isAgent = tools && (system || messages.length > 1);
    if (isAgent) {
      markSystem();
      Object.assign(messages.at(-1)?.content.at(-1) ?? {}, MARK);
      return;
    }
    const blocks = messages[0]?.content ?? [];
    const opening = { head: JSON.stringify([tools, system]), task: blocks[0]?.type === 'text' ? blocks[0].text : '' };
    // A request that is sent again shows nothing of what the next will share.
    if (opening.head !== before?.head || opening.task !== before.task) shared = sharedLength(opening, before);
    before = opening;
    if (shared === undefined) return;
    const [start, rest] = [opening.task.slice(0, shared), opening.task.slice(shared)];
    if (!start.trim() || !rest.trim()) return void markSystem();
    const marked: TextBlockParam = { type: 'text', text: start, ...MARK };
    blocks.splice(0, 1, marked, { type: 'text', text: rest });
  };
}

/** How much of the task both begin with, in whole paragraphs. Undefined if too little is shared. */
function sharedLength({ head, task }: Opening, before: Opening | undefined): number | undefined {
  if (head !== before?.head) return undefined;
  let same = 0;
  while (same < task.length && task[same] === before.task[same]) same++;
  const end = task.slice(0, same).lastIndexOf('\n\n');
  const length = end === -1 ? 0 : end + 2;
  return estimateTokens(head + task.slice(0, length)) >= LEAST_TOKENS ? length : undefined;
}
