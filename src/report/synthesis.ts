import type { Model } from '../models/model.js';
import { estimateTokens } from '../models/tokens.js';
import type { Table } from '../results/table.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { fillTemplate } from '../workspace/templates.js';
import { checkAnswer, countsUsedBy } from './check-answer.js';
import { countQueries, exactFacts } from './exact-facts.js';
import { type Findings, isCited, type Synthesis } from './findings.js';
import { type Part, type Passage, partsOf, passagesOf, recordPassages } from './passages.js';
import { complete, Querying, textOf } from './querying.js';

/** The share of the window for the data and its counts. The rest is for the instructions, queries and the reply. */
const WINDOW_SHARE = 0.5;
/** Reading a longer table would cost about as much as making it did. */
const MAX_TABLE_TOKENS = 200_000;
const SAMPLE_RECORDS = 5;
const MISSING = /MISSING\**[:：]\**(.*)/;
/** With the fence that a model may put round it. Within a line of the answer, the words stay. */
const MISSING_LINE = /^(?:```\w*\s+)?[ \t>*_#-]*MISSING\**[:：].*(?:\s+```$)?/gm;

export interface SynthesisRequest {
  model: Model;
  instructions?: string;
  /** To answer this, and not to sum up. */
  question?: string;
  /** What is left of the budget. */
  tokens: number;
  signal?: AbortSignal;
  onNotice?(text: string): void;
}

export interface Written extends Synthesis {
  /** What the model says that the results lack for the question. */
  missing?: string;
  /** The tables of which it saw only counts, the first records and its queries' rows. */
  unread: string[];
}

/** A model's summing-up of the results, or its answer to a question, with its references and numbers checked. */
export async function synthesise(findings: Findings, request: SynthesisRequest): Promise<Written> {
  const { model, instructions, question, signal } = request;
  const share = Math.floor(model.contextTokens * WINDOW_SHARE);
  const facts = exactFacts(findings, share / 2);
  const room = share - estimateTokens(facts);
  const querying = new Querying(findings, model, signal);
  const prompt = (values: object): string =>
    fillTemplate('prompts/synthesis.md', {
      goal: findings.title,
      instructions,
      question,
      isCited: isCited(findings),
      isIncomplete: findings.gaps.length > 0,
      ...values,
    });
  const write = (passages: Iterable<Passage>, values: object): Promise<string> => {
    const [part] = partsOf(findings, passages, room);
    return querying.write((state) => prompt({ ...part, facts, ...state, ...values }));
  };

  let unread = findings.tables.filter((table) => !isRead(findings, table, { room, question }));
  const shown = (cut = unread): Iterable<Passage> =>
    passagesOf(findings, { tables: sampled(findings.tables, cut), hasRanks: !question });
  const names = (): string[] => unread.map(({ name }) => name);
  const [, second] = partsOf(findings, shown(), room);
  let written: string | undefined;
  // A query may settle a question for far less than reading every record does.
  if (second && question && findings.tables.length > 0) {
    const reply = await write(shown(findings.tables), { isSample: true });
    if (querying.results.length > 0 && !/^\W*READ\W*$/m.test(reply) && !MISSING.test(reply)) written = reply;
    if (written) unread = findings.tables;
  }
  const notes = (part: Part, words: number, place: string): Promise<string> =>
    complete(model, prompt({ ...part, words, place }), { signal }).then((reply) => textOf(reply, model));
  written ??= await write(await condensed(findings, shown, { ...request, room, notes }), { unread: names() });

  const missing = question && MISSING.exec(written)?.[1]?.trim();
  const text = question ? written.replace(MISSING_LINE, '').trim() : written;
  const counts = countQueries(findings);
  // An output shows the counts in any case.
  const queries = [...(question ? countsUsedBy(text, counts) : []), ...querying.results];
  const asked = [findings.title, instructions ?? '', question ?? ''];
  const sources = findings.shares.filter(
    ({ mentions, hasProse, subtask }) => mentions || hasProse || subtask.plan?.fields,
  );
  return {
    ...checkAnswer(text, findings, { asked, facts, queries: [...counts, ...querying.results] }),
    model: model.name,
    sources: sources.map(({ subtask }) => subtask.name),
    ...(queries.length > 0 && { queries }),
    ...(missing && !/^\W*(?:none|nothing|n\/a|无)(?!\w)/i.test(missing) && { missing }),
    unread: names(),
  };
}

/** A table that fits is read whole. Of a longer one that holds only labels and amounts, the counts say enough to sum up. */
function isRead(findings: Findings, table: Table, { room, question }: { room: number; question?: string }): boolean {
  const hasWords = Object.values(table.fields).some(({ type, choices }) => type === 'string' && !choices);
  let left = question || hasWords ? Math.max(room, MAX_TABLE_TOKENS) : room * 0.9;
  for (const { label, text } of recordPassages(findings, table)) {
    left -= estimateTokens(label + text) + 2;
    if (left < 0) return false;
  }
  return true;
}

function sampled(tables: Table[], unread: Table[]): Table[] {
  return tables.map((one) => (unread.includes(one) ? { ...one, records: one.records.slice(0, SAMPLE_RECORDS) } : one));
}

/** The passages if they fit the room, and else a model's notes on them, part by part, until those do. */
async function condensed(
  findings: Findings,
  data: () => Iterable<Passage>,
  request: SynthesisRequest & { room: number; notes(part: Part, words: number, place: string): Promise<string> },
): Promise<Iterable<Passage>> {
  const { room, model, question } = request;
  let passages = data;
  let count = countParts(partsOf(findings, passages(), room), request.tokens);
  while (count > 1) {
    request.onNotice?.(t`The data exceeds the model's window, so it is condensed in ${count} parts.`);
    const notes: Passage[] = [];
    // What bears on a question is first taken out as it stands.
    const words = Math.floor(question && passages === data ? room / 4 : Math.min(600, room / 8));
    for (const part of partsOf(findings, passages(), room))
      notes.push({ label: '', text: await request.notes(part, words, `${notes.length + 1} of ${count}`) });
    const kept = notes.filter(({ text }) => !/^\W*NONE\W*$/.test(text));
    const [before, wasData] = [count, passages === data];
    passages = () => kept;
    count = countParts(partsOf(findings, kept, room), Number.POSITIVE_INFINITY);
    if (count >= before && !(question && wasData))
      throw new Fault('other', t`The notes of ${model.name} were no shorter than the data.`);
  }
  return passages();
}

/** Refuses work that the budget could only half pay for. */
function countParts(parts: Iterable<Part>, budget: number): number {
  let count = 0;
  let tokens = 0;
  for (const { sources, data } of parts) {
    count++;
    tokens += estimateTokens(sources + data);
    if (tokens > budget)
      throw new Fault('permanent', t`The data is more than the rest of the project's budget pays for.`);
  }
  return count;
}
