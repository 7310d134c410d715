/** What an agent reports about the coming work and its context window. */
export interface WorkSignals {
  message?: string;
  sources?: number;
  turns?: number;
  /** Characters in one output. */
  outputLength?: number;
  /** The share of the window in use, from 0 to 1. */
  contextUsed?: number;
  /** Parts or stages that do not need each other's context. */
  parts?: number;
  /** It takes many rounds of browsing and extracting text. */
  browsing?: boolean;
}

export interface Trigger {
  /** `rescue` saves what is in the window. `plan` splits work that has yet to be done. */
  action: 'rescue' | 'plan';
  reason: string;
}

const MAX_SOURCES = 10;
const MAX_TURNS = 20;
const MAX_OUTPUT_LENGTH = 2000;
/** Hosts start to compact at about four fifths, and a rescue needs some room itself. */
const CONTEXT_NEARLY_FULL = 0.7;

const RUNNING_OUT =
  /上下文\s*(溢出|快满了?|抢救)|context\s*快满了?|\bcontext (window )?(overflow|(is )?(almost|nearly|getting) full)|\brunning out of context|\babout to (be )?compact/i;
const SPLIT_IT =
  /大型任务拆分|任务分工|子任务编排|多\s*agent\s*协作|复杂任务执行|任务分流|\bsplit (up )?(this|the|a) (\w+ )?(task|job|work)\b|\bdivide (up )?the work|\b(subtask orchestration|orchestrate (the )?subtasks|multi[- ]agent collaboration|complex task execution|task offloading|offload (this|the) (task|work))/i;
const COUNTED_SOURCES =
  /(?<![\d,.])(\d[\d,]{0,9})\s?(?:[个份篇]\s?[^\s\d，。,.]{0,4}?(?:文件|文档|网页|网站|页面|链接|源|文章|论文|攻略|报告)|(?:[a-z]+ )?(?:files|documents|web ?pages|pages|sites|websites|urls|links|sources|articles|papers|pdfs|reports)\b)/gi;

/** The reasons to move the work to the board, most urgent first. */
export function triggersIn(signs: WorkSignals): Trigger[] {
  const { turns = 0, outputLength = 0, contextUsed = 0, parts = 0 } = signs;
  const message = (signs.message ?? '').normalize('NFKC');
  const sources = signs.sources ?? sourcesIn(message);
  const mentions = (pattern: RegExp): string | undefined => {
    const phrase = pattern.exec(message)?.[0];
    return phrase && `The message says "${phrase}".`;
  };
  const percent = (share: number): string => `${Math.round(share * 100)}%`;
  const rescue = [
    mentions(RUNNING_OUT),
    contextUsed >= CONTEXT_NEARLY_FULL &&
      `${percent(contextUsed)} of the context is in use, and from ${percent(CONTEXT_NEARLY_FULL)} compaction is near.`,
  ];
  const plan = [
    mentions(SPLIT_IT),
    sources > MAX_SOURCES && `${sources} sources are more than ${MAX_SOURCES}.`,
    turns > MAX_TURNS && `${turns} turns are more than ${MAX_TURNS}.`,
    outputLength > MAX_OUTPUT_LENGTH && `An output of ${outputLength} characters is over ${MAX_OUTPUT_LENGTH}.`,
    parts > 1 && `Its ${parts} parts can go to separate subagents.`,
    signs.browsing && 'Rounds of browsing fill a window with page text.',
  ];
  return [
    ...rescue.flatMap((reason) => (reason ? { action: 'rescue' as const, reason } : [])),
    ...plan.flatMap((reason) => (reason ? { action: 'plan' as const, reason } : [])),
  ];
}

/** The number of sources that a message states, as in "30 PDFs", or its number of links if that is larger. */
function sourcesIn(message: string): number {
  const counts = [...message.matchAll(COUNTED_SOURCES)].map(([, digits = '']) => Number(digits.replaceAll(',', '')));
  const counted = counts.reduce((sum, count) => sum + count, 0);
  return Math.max(counted, new Set(message.match(/https?:\/\/[^\s,，、]+/g)).size);
}
