import { TAGS } from '../journal/subtask-records.js';
import { digestOf } from '../system/digest.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { withoutMarker } from '../system/markdown.js';
import { readText } from '../system/read.js';
import { splitHead } from './hand-front-matter.js';
import { type Checkpoint, isNothing, parseFraction, parseTag, type Return } from './return-tag.js';
import { failuresOfMark, type State, stateOfMark } from './state.js';

export const MAX_STATUS_BYTES = 1024 * 1024;
const LONGEST_TAG = 100;

export interface Status extends Checkpoint {
  state?: State;
  /** As the breaker's mark gives them. */
  failures?: number;
  problem?: string;
  /** The last Return block. */
  return?: Return;
  /** What is wrong with the file itself. */
  flaw?: string;
  /** Of the text below any front matter, if it could be read. */
  digest?: string;
}

/** Never throws: a broken file is one subtask's problem, and comes back as a `flaw`. */
export function readStatus(file: string, lastRead?: Status): Status {
  try {
    const text = splitHead(readText(file, MAX_STATUS_BYTES)).body;
    const digest = digestOf(text);
    if (lastRead?.digest === digest) return lastRead;
    // A copy, because a slice of the text would keep all of it in memory, for each of a supervisor's subtasks.
    const status = structuredClone({ ...parseStatus(text), digest });
    return status.flaw ? { ...status, flaw: t`${file}: ${status.flaw}` } : status;
  } catch (error) {
    if (error instanceof InputError) return { completed: 0, total: 0, next: '', flaw: error.message };
    throw error;
  }
}

/** Reads what we write, and what people and agents write by hand from the same template. */
export function parseStatus(text: string): Status {
  const { body, block, problems } = splitSections(text);
  const field = (...names: string[]): string => names.map((name) => body.get(name)).find(Boolean) ?? '';
  const fractions = [field('完成进度', 'progress'), field('上次完成', 'lastcompleted')].map(parseFraction);
  // A writer may have kept only one of the two up to date.
  const [furthest] = fractions.filter((found) => found !== undefined).sort((a, b) => b.completed - a.completed);
  const mark = field('状态', 'status', 'state');
  const status: Status = {
    completed: 0,
    total: 0,
    ...furthest,
    next: unlessNothing(field('下一步', 'next', 'nextstep')),
    state: stateOfMark(mark),
    failures: failuresOfMark(mark),
    problem: unlessNothing(problems.join(' ')) || undefined,
  };
  if (block) return withReturn(status, block);
  // `❌ 暂停：连续失败 5 次` may be all that is said of why it stopped.
  if (status.state === 'blocked') status.problem ??= /[:：]\s*(.+)/.exec(mark)?.[1];
  if (status.state || furthest) return status;
  return { ...status, flaw: t`has no state, progress or Return block. Write it again from the status template.` };
}

function withReturn(status: Status, block: Map<string, string>): Status {
  const word = (block.get('tag') ?? '').slice(0, LONGEST_TAG);
  const tag = parseTag(word);
  if (!tag) return { ...status, flaw: t`the Return block's tag is "${word}". Use one of ${TAGS.join(', ')}.` };
  // A subtask that never counted its work has the one unit that it was planned with.
  const completed = tag === 'done' && status.total === 1 ? 1 : status.completed;
  const checkpoint = {
    ...(parseFraction(block.get('completed') ?? '') ?? { completed, total: status.total }),
    next: block.has('next') ? unlessNothing(block.get('next') ?? '') : status.next,
  };
  const files = (block.get('fileswritten') ?? '').replace(/^\[|\]$/g, '').split(/[,，、]/);
  return {
    ...status,
    ...checkpoint,
    return: {
      ...checkpoint,
      tag,
      files: files.map((file) => file.trim().replace(/^["'`]|["'`]$/g, '')).filter((file) => !isNothing(file)),
      proof: unlessNothing(block.get('proof') ?? '') || undefined,
    },
  };
}

function splitSections(text: string): { body: Map<string, string>; block?: Map<string, string>; problems: string[] } {
  const body = new Map<string, string>();
  const problems: string[] = [];
  let block: Map<string, string> | undefined;
  let section: Map<string, string> | string[] = body;
  let lastName = '';
  for (const line of text.split('\n').map((untrimmed) => untrimmed.replace(/^[\s>]+/, '').trimEnd())) {
    const content = withoutMarker(line);
    const [, label, value = ''] =
      /^([*_`]{0,2}[\p{L}_ ]{1,20}[*_`]{0,2})\s?[:：](?!\/\/)(?:\*\*|__)?(.*)/u.exec(unwrapped(content)) ?? [];
    if (/^#*[\s*]*subagent[ _]return[\s*:：]*$/i.test(line)) {
      block = new Map();
      section = block;
    } else if (line.startsWith('#')) {
      section = /^#+\s*(待解决问题|open (problems|issues))/i.test(line) ? problems : body;
    } else if (Array.isArray(section)) {
      if (content) section.push(content);
    } else if (label) {
      lastName = label.toLowerCase().replace(/[^\p{L}]/gu, '');
      section.set(lastName, unwrapped(value.trim()));
    } else if (lastName === 'fileswritten' && content !== line) {
      section.set(lastName, `${section.get(lastName) ?? ''},${content}`);
    }
  }
  return { body, block, problems };
}

/** Without the bold or the backticks that are round the whole of it. */
function unwrapped(text: string): string {
  return /^(?:\*\*([^*]+)\*\*|`([^`]+)`)$/.exec(text)?.slice(1).join('') ?? text;
}

function unlessNothing(text: string): string {
  return isNothing(text) ? '' : text;
}
