import { isMap, isNode, isSeq, LineCounter, parseDocument } from 'yaml';
import * as z from 'zod';
import { describeIssue, tidyKeys } from '../workspace/documents.js';

/** Keys and list positions, from the top of the front matter. */
export type Path = readonly PropertyKey[];

export interface Finding {
  /** An error disables the skill. */
  severity: 'error' | 'warning';
  code: string;
  message: string;
  path: Path;
  step?: string;
}

/** Other engines give these a meaning that changes no result. */
const HARMLESS_KEYS = /^(label|description|name$|progress_emits$|nl_extract_tier$)/;

/** The keys that `mapOf` left out of each map as written. Zod knows only errors, and these are worth a warning. */
const unknownKeys = new WeakMap<object, string[]>();

/** Collects what is wrong at one place in a skill, and below it. */
export class Findings {
  constructor(
    readonly all: Finding[] = [],
    private readonly path: Path = [],
    private readonly step?: string,
  ) {}

  at(...path: PropertyKey[]): Findings {
    return new Findings(this.all, [...this.path, ...path], this.step);
  }

  inStep(step: string | undefined): Findings {
    return new Findings(this.all, this.path, step);
  }

  error(code: string, message: string): void {
    this.all.push({ severity: 'error', code, message, path: this.path, step: this.step });
  }

  warn(code: string, message: string): void {
    this.all.push({ severity: 'warning', code, message, path: this.path, step: this.step });
  }

  warnOfUnknown(keys: string[]): void {
    for (const key of keys.filter((each) => !HARMLESS_KEYS.test(each)))
      this.at(key).warn('unknown_key', `${key}: unknown key, which is ignored. Check its spelling.`);
  }

  /**
   * Parses a map whose keys are all optional. A key at fault is reported and left out, so that one mistake hides no
   * other.
   */
  read<T>(schema: z.ZodType<T>, written: Record<string, unknown>, codeOf: (key: string) => string): T {
    const result = schema.safeParse(written, { reportInput: true });
    for (const { map, path } of mapsIn(written)) {
      this.at(...path).warnOfUnknown(unknownKeys.get(map) ?? []);
      unknownKeys.delete(map);
    }
    if (result.success) return result.data;
    const sound = { ...written };
    for (const issue of result.error.issues) {
      const key = String(issue.path[0]);
      for (const message of describeIssue(issue)) this.at(...issue.path).error(codeOf(key), message);
      delete sound[key];
    }
    return schema.parse(sound);
  }
}

/** `file:line: step id: message [code]` for each finding. Lines are looked up only here, so a sound skill never pays. */
export function describeFindings(findings: Finding[], source: { file: string; yaml: string }): string[] {
  if (findings.length === 0) return [];
  const lineCounter = new LineCounter();
  const { contents } = parseDocument(source.yaml, { lineCounter });
  return findings
    .map((finding) => ({ ...finding, line: Math.max(1, lineCounter.linePos(offsetOf(contents, finding.path)).line) }))
    .sort((a, b) => a.line - b.line)
    .map(
      ({ line, step, message, code }) => `${source.file}:${line}: ${step ? `step ${step}: ` : ''}${message} [${code}]`,
    );
}

/** Where the deepest part of the path that exists begins. */
function offsetOf(root: unknown, path: Path): number {
  let node = root;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => plainKey(item.key) === plainKey(key)) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return offset;
}

function plainKey(key: unknown): string {
  return String(key).toLowerCase().replace(/[- ]/g, '_');
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Every map in a value, however deep, with the way to it. */
export function* mapsIn(value: unknown, path: Path = []): Generator<{ map: Record<string, unknown>; path: Path }> {
  if (typeof value !== 'object' || value === null) return;
  if (isRecord(value)) yield { map: value, path };
  for (const [key, inner] of Object.entries(value)) if (typeof inner === 'object') yield* mapsIn(inner, [...path, key]);
}

/** A map with its keys tidied, and each alias under its main name. The main name wins. */
export function withAliases(value: Record<string, unknown>, aliases: Record<string, string>): Record<string, unknown> {
  const tidy = tidyKeys(value) as Record<string, unknown>;
  for (const [alias, name] of Object.entries(aliases)) {
    if (alias in tidy) tidy[name] ??= tidy[alias];
    delete tidy[alias];
  }
  return tidy;
}

/** A nested map whose keys may be spelled in several ways. */
export function mapOf<Shape extends z.ZodRawShape>(shape: Shape, aliases: Record<string, string> = {}) {
  return z.preprocess((value) => {
    if (!isRecord(value)) return value;
    const tidy = withAliases(value, aliases);
    const unknown = Object.keys(tidy).filter((key) => !Object.hasOwn(shape, key));
    if (unknown.length > 0) unknownKeys.set(value, unknown);
    return tidy;
  }, z.object(shape));
}

/** Also `yes` and `off`, which the YAML of other engines reads as booleans. */
export const flag = z.union([z.boolean(), z.stringbool()], { error: 'expected true or false' });

/** YAML reads `1` and `true` as other things than the text that was meant. */
export const text = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
  z.string(),
);

/** A list, or its one item alone. */
export const textList = z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(text));

/** One of some words, in any letter case, or an alias of one. */
export function wordOf<const Words extends readonly [string, ...string[]]>(
  words: Words,
  aliases: Record<string, Words[number]> = {},
) {
  const tidy = (value: unknown): unknown => {
    const word = typeof value === 'string' ? plainKey(value.trim()) : undefined;
    return word !== undefined && Object.hasOwn(aliases, word) ? aliases[word] : (word ?? value);
  };
  return z.preprocess(tidy, z.enum(words, { error: `expected one of ${words.join(', ')}` }));
}

/** Timers cannot wait much longer than 24 days. */
export const seconds = z.number().positive().max(2_000_000);
