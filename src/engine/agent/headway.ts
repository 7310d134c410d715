import { stripVTControlCharacters } from 'node:util';
import type { NewRecord } from '../../journal/records.js';

/** A call that never succeeds is stopped after this many times the limit, even if its results or the files differ. */
const PATIENCE = 5;

/** Times, durations, addresses, process ids and temporary names, which differ between two runs of the same code. */
const VARYING = [
  /\b(?:\d+m)?\d+(?:[.,]\d+)? ?(?:[nµμum]?s|sec(?:ond)?s?|m(?:in(?:ute)?s?)?)\b/,
  /\b(?:duration|elapsed|time|seed|pid)\w*"?[:= ]+[\d.]+/,
  /\d+:\d\d:\d\d(?:[.,]\d+)?|\d\d:\d\d\.\d+|\dT\d\d_[\d_]+/,
  /0x[\da-f]{6,}|\(node:\d+\)/,
  /(?:\/tmp|\/var\/folders(?:\/[\w-]+){3})\/[\w.-]+(?:\/pytest-\d+)?/,
];
const ANY_VARYING = new RegExp(VARYING.map(({ source }) => source).join('|'), 'gi');

/** A program's output without what varies by itself. Tests that run side by side may end in any order. */
export function steadyOutput(output: string): string {
  const lines = stripVTControlCharacters(output).replace(ANY_VARYING, '').split('\n');
  return lines
    .map((line) => line.replace(/[\s()=]+/g, ' ').trim())
    .sort()
    .join('\n');
}

type Result = Pick<NewRecord<'agent_tool'>, 'outcome' | 'callKey' | 'resultKey' | 'wrote'>;

/** Tells an agent that gets somewhere from one that repeats itself. It is a fold over the results of its calls. */
export class Headway {
  /** In the current context, and by a call that it had not made before. */
  hasChangedFiles = false;
  private readonly results = new Set<string>();
  private readonly versions = new Set<string>();
  private readonly calls = new Set<string>();
  /** By call: how often it has failed, or written what had been written before, since anything was new. */
  private readonly repeats = new Map<string, number>();
  /** By call: its failures since it last gave a new result for changed files. */
  private readonly failures = new Map<string, { count: number; changes: number }>();
  private changes = 0;

  /** A first failure is no progress. A different one from the same call is, as when fewer tests fail. */
  isProgress(result: Result): boolean {
    const { outcome, callKey, resultKey } = result;
    const counts = outcome === 'failed' ? this.calls.has(callKey) : outcome !== 'returned';
    return this.isChange(result) || (counts && !this.results.has(resultKey));
  }

  add(result: Result): void {
    const { outcome, callKey, resultKey, wrote } = result;
    const isNew = !this.results.has(resultKey);
    const isRewrite = wrote !== undefined && this.versions.has(wrote);
    if (this.isChange(result)) {
      this.changes++;
      this.hasChangedFiles ||= !this.calls.has(callKey);
      this.repeats.clear();
    }
    if (isNew || (outcome !== 'failed' && !isRewrite)) this.repeats.delete(callKey);
    if (outcome === 'failed' || isRewrite) this.repeats.set(callKey, (this.repeats.get(callKey) ?? 0) + 1);
    const before = this.failures.get(callKey);
    const count = !before || (isNew && this.changes > before.changes) ? 1 : before.count + 1;
    if (outcome === 'failed') this.failures.set(callKey, { count, changes: this.changes });
    else this.failures.delete(callKey);
    this.results.add(resultKey);
    this.calls.add(callKey);
    if (wrote) this.versions.add(wrote);
  }

  /** How often this call has got nowhere, if that is too often. */
  excess(callKey: string, limit: number): number | undefined {
    if ((this.repeats.get(callKey) ?? 0) >= limit) return limit;
    return (this.failures.get(callKey)?.count ?? 0) >= PATIENCE * limit ? PATIENCE * limit : undefined;
  }

  forgive(): void {
    this.repeats.clear();
    this.failures.clear();
  }

  /** Files that are as they were before are no change. Nor is what a call writes as it fails again, such as a log. */
  private isChange({ outcome, callKey, wrote }: Result): boolean {
    return wrote !== undefined && !this.versions.has(wrote) && !(outcome === 'failed' && this.calls.has(callKey));
  }
}
