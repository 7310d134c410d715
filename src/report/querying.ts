import { type Model, type ModelReply, offerOf } from '../models/model.js';
import { jsonIn } from '../models/reply-json.js';
import { estimateTokens } from '../models/tokens.js';
import type { QueryResult } from '../results/query.js';
import { isRecord } from '../system/documents.js';
import { Fault, InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { clip } from '../system/text.js';
import { describeRows, queryTool } from '../tools/query-tool.js';
import type { Tool } from '../tools/tool.js';
import type { Findings } from './findings.js';
import { sourceName } from './passages.js';
import { queryTables } from './query-tables.js';

const MAX_QUERIES = 6;
/** So few need no query, and the offer of a tool makes a small model's answer worse. */
const FEW_ITEMS = 20;
/** The share of the window for the queries and their results. */
const WINDOW_SHARE = 0.2;
/** As a model writes a query when its server does not pass tool calls on. */
const FENCED_SQL = /```sql\s+((?:select|with)\s[^`]+)```/i;

/** What a prompt says of queries. */
export interface QueryState {
  mayQuery: boolean;
  asked: { sql: string; reply: string }[];
}

/**
 * A model that may run queries before it writes. Each call is one new prompt with the results so far, so that it
 * can be remembered like any other, and can be sent without the tool.
 */
export class Querying {
  /** Those that ran, with the rows that the model saw. */
  readonly results: QueryResult[] = [];
  private readonly asked: QueryState['asked'] = [];
  private tool: Tool | undefined;
  private room: number;

  constructor(
    private readonly findings: Findings,
    private readonly model: Model,
    private readonly signal?: AbortSignal,
  ) {
    this.room = model.contextTokens * WINDOW_SHARE;
    const hasRows = findings.items.length > FEW_ITEMS || findings.tables.some(({ records }) => records.length > 0);
    if (hasRows)
      this.tool = queryTool(
        () => queryTables(findings),
        (result) => this.keep(result),
      );
  }

  get mayQuery(): boolean {
    return this.tool !== undefined && this.asked.length < MAX_QUERIES && this.room > 0;
  }

  /** The model's text, once it has had the results that it asks for. */
  async write(promptFor: (state: QueryState) => string): Promise<string> {
    for (;;) {
      const tool = this.mayQuery ? this.tool : undefined;
      const content = promptFor({ mayQuery: Boolean(tool), asked: this.asked });
      const reply = await complete(this.model, content, { tool, signal: this.signal }).catch((error: unknown) => {
        if (!tool || !(error instanceof Fault) || error.kind === 'network' || !/\btool|\bfunction/i.test(error.message))
          throw error;
      });
      const wanted = reply && tool ? queriesIn(reply) : [];
      if (reply && wanted.length === 0) return textOf(reply, this.model);
      const fresh = wanted.filter((sql) => !this.asked.some((one) => one.sql === sql));
      for (const sql of new Set(fresh)) if (tool && this.mayQuery) await this.run(tool, sql);
      // The server refuses tools, or the model goes round in circles.
      if (fresh.length === 0) this.tool = undefined;
    }
  }

  private async run(tool: Tool, sql: string): Promise<void> {
    this.room -= estimateTokens(sql);
    const reply = await tool.run({ sql }, this.signal).catch((error: unknown) => {
      if (error instanceof InputError) return clip(error.message, 600);
      throw error;
    });
    this.room -= estimateTokens(reply);
    this.asked.push({ sql, reply });
  }

  /** Drops the rows that there is no room for, and gives each source its reference number. */
  private keep({ rows: all, more: beyond = 0, ...result }: QueryResult): string {
    const named = all.map((row) =>
      row.map((cell, index) => (result.columns[index] === '_source' && cell ? this.cite(String(cell)) : cell)),
    );
    for (let count = all.length; ; count--) {
      const more = beyond + all.length - count;
      const text = describeRows({ ...result, rows: named.slice(0, count), more });
      if (count > 1 && estimateTokens(text) > this.room) continue;
      this.results.push({ ...result, rows: all.slice(0, count), ...(more > 0 && { more }) });
      return text;
    }
  }

  private cite(cell: string): string {
    const { citations, shares } = this.findings;
    const cited = cell.split(/, (?=\/|https?:)/).map((source) => {
      const unit = { header: { key: '', attempt: 1, source }, text: '' };
      const known = citations?.references.filter((one) => one.source === source) ?? [];
      // One of several pages or rows would be taken for the place of this value.
      const number =
        known.length === 1 ? known[0]?.number : shares[0] && citations?.originOf(shares[0].subtask, unit)?.numberOf();
      return `${sourceName(this.findings, source)}${number ? ` [${number}]` : ''}`;
    });
    return cited.join(', ');
  }
}

export function complete(
  model: Model,
  content: string,
  { tool, signal }: { tool?: Tool; signal?: AbortSignal },
): Promise<ModelReply> {
  return model.complete({
    messages: [{ role: 'user', content }],
    tools: tool && [offerOf(tool)],
    temperature: 0,
    signal,
  });
}

export function textOf({ text, isCutOff }: ModelReply, model: Model): string {
  if (isCutOff) throw new Fault('other', t`The reply of ${model.name} was cut off at its length limit.`);
  if (!text.trim()) throw new Fault('other', t`${model.name} gave an empty reply.`);
  return text.trim();
}

function queriesIn({ text, toolCalls }: ModelReply): string[] {
  const sqlIn = (value: unknown): string[] => {
    if (Array.isArray(value)) return value.flatMap(sqlIn);
    if (!isRecord(value)) return [];
    return typeof value.sql === 'string' ? [value.sql.trim()] : sqlIn(value.arguments ?? value.parameters);
  };
  // A call with no SQL in it gets the error of an empty query.
  if (toolCalls.length > 0) return toolCalls.map((call) => sqlIn(jsonIn(call.arguments))[0] ?? '');
  const fenced = FENCED_SQL.exec(text)?.[1];
  return fenced ? [fenced.trim()] : sqlIn(jsonIn(text));
}
