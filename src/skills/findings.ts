import { isMap, isNode, isSeq, LineCounter, parseDocument } from 'yaml';
import type * as z from 'zod';
import { describeIssue, FOR_DESCRIBING, isRecord, plainKey } from '../system/documents.js';
import { t } from '../system/language.js';
import { takeUnknownKeys } from './spellings.js';

/** Keys and list positions, from the top of the front matter. */
type Path = readonly PropertyKey[];

interface Finding {
  /** An error disables the skill. */
  severity: 'error' | 'warning';
  code: string;
  message: string;
  path: Path;
  step?: string;
}

/** Keys of other engines that do not affect a result, so they get no warning. */
const HARMLESS_KEYS = /^(label|description|name$|progress_emits$|nl_extract_tier$)/;

/** Collects what is wrong at one place in a skill, and below it. */
export class SkillFindings {
  constructor(
    readonly all: Finding[] = [],
    private readonly path: Path = [],
    private readonly step?: string,
  ) {}

  at(...path: PropertyKey[]): SkillFindings {
    return new SkillFindings(this.all, [...this.path, ...path], this.step);
  }

  inStep(step: string | undefined): SkillFindings {
    return new SkillFindings(this.all, this.path, step);
  }

  error(code: string, message: string): void {
    this.all.push({ severity: 'error', code, message, path: this.path, step: this.step });
  }

  warn(code: string, message: string): void {
    this.all.push({ severity: 'warning', code, message, path: this.path, step: this.step });
  }

  warnOfUnknown(keys: string[]): void {
    for (const key of keys.filter((each) => !HARMLESS_KEYS.test(each)))
      this.at(key).warn('unknown_key', t`${key}: unknown key, which is ignored. Check its spelling.`);
  }

  /**
   * Parses a map whose keys are all optional. A key at fault is reported and left out, so that one mistake hides no
   * other.
   */
  read<T>(schema: z.ZodType<T>, written: Record<string, unknown>, codeOf: (key: string) => string): T {
    const result = schema.safeParse(written, FOR_DESCRIBING);
    for (const { map, path } of mapsIn(written)) this.at(...path).warnOfUnknown(takeUnknownKeys(map));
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

/** `file:line: step id: message [code]` for each finding. Line numbers need a second parse, done only here. */
export function describeFindings(findings: Finding[], source: { file: string; yaml: string }): string[] {
  if (findings.length === 0) return [];
  const lineCounter = new LineCounter();
  const { contents } = parseDocument(source.yaml, { lineCounter });
  return findings
    .map((finding) => ({ ...finding, line: Math.max(1, lineCounter.linePos(offsetOf(contents, finding.path)).line) }))
    .sort((a, b) => a.line - b.line)
    .map(
      ({ line, step, message, code }) =>
        t`${source.file}:${line}: ${step ? t`step ${step}: ` : ''}${message} [${code}]`,
    );
}

/** The offset of the deepest node on the path that exists. */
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

/** Every map in a value, at any depth, with its path. */
export function* mapsIn(value: unknown, path: Path = []): Generator<{ map: Record<string, unknown>; path: Path }> {
  if (typeof value !== 'object' || value === null) return;
  if (isRecord(value)) yield { map: value, path };
  for (const [key, inner] of Object.entries(value)) if (typeof inner === 'object') yield* mapsIn(inner, [...path, key]);
}
