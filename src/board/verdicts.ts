import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Fields } from '../results/fields.js';
import { recordsIn } from '../results/records.js';
import { appendLines } from '../system/durable.js';
import { clip, oneLine } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { type Claim, readStanding } from './claims.js';
import { appendUnit, readData } from './data-file.js';
import type { Holder } from './links.js';
import { filesOf, type Subtask, scratchFolder } from './subtask.js';

// A verifier's data file has one unit for each claim, and in it one line that a person may correct.

export const OUTCOMES = ['supported', 'refuted', 'unclear', 'unchecked'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface ClaimVerdict {
  verdict: Outcome;
  reason: string;
}

const FIELDS: Fields = { verdict: { type: 'string', choices: [...OUTCOMES] }, reason: { type: 'string' } };
const WORDS_IN_KEY = 50;

/** A gap is named by it, so it starts with the claim's words. */
export function keyOfClaim({ id, text }: Claim): string {
  return `"${clip(oneLine(text), WORDS_IN_KEY)}" #${id}`;
}

export function verdictLine({ verdict, reason }: ClaimVerdict, claim: string): string {
  return `- ${JSON.stringify({ verdict, claim, reason })}`;
}

/** Undefined after a slip in correcting it. Of two lines, the later counts. */
export function verdictIn(text: string): ClaimVerdict | undefined {
  const record = [...recordsIn(text, FIELDS)].at(-1);
  if (!record || 'problem' in record || !record.values.verdict) return undefined;
  return { verdict: record.values.verdict as Outcome, reason: String(record.values.reason ?? '') };
}

/** By the claim's id. */
export function readVerdicts(file: string): Map<string, ClaimVerdict | undefined> {
  const verdicts = new Map<string, ClaimVerdict | undefined>();
  for (const { header, text } of readData(file))
    if (header) verdicts.set(header.key.slice(header.key.lastIndexOf('#') + 1), verdictIn(text));
  return verdicts;
}

/** The claims that any of these verifiers refutes. */
export function refutedBy(workspace: Workspace, verifiers: string[] = []): Set<string> {
  const verdicts = verifiers.flatMap((id) => [...readVerdicts(filesOf(workspace, id).data)]);
  return new Set(verdicts.flatMap(([id, one]) => (one?.verdict === 'refuted' ? id : [])));
}

/** A project's subtasks as its output reads them. */
export function withVerdicts<One extends Subtask>(subtasks: One[]): One[] {
  const verifiers = subtasks.filter(({ plan }) => plan?.verify);
  const ids = verifiers.map(({ id }) => id);
  const refuted = verifiers[0] && refutedBy(verifiers[0].workspace, ids);
  return refuted?.size ? subtasks.map((subtask) => ({ ...subtask, refuted })) : subtasks;
}

/**
 * Gives each dependency's data file. Programs and agents open that file themselves, so where a claim is refuted it is a
 * copy without the claim.
 */
export function dependencyFiles(
  dependant: Pick<Subtask, 'workspace' | 'id'>,
): (dependency: Pick<Holder, 'id' | 'name' | 'fields' | 'verified_by'>) => string {
  const { workspace } = dependant;
  const known = new Map<string, Set<string>>();
  return ({ id, name, fields, verified_by = [] }) => {
    const files = filesOf(workspace, id);
    const refuted = known.get(verified_by.join()) ?? refutedBy(workspace, verified_by);
    known.set(verified_by.join(), refuted);
    if (refuted.size === 0) return files.data;
    const copy = join(scratchFolder(dependant), `verified-${id}.md`);
    rmSync(copy, { force: true });
    appendLines(copy, '', { sync: false });
    for (const { header, text } of readStanding({ name, files, plan: { fields }, refuted })) {
      if (header) appendUnit(copy, header, text, { sync: false });
      else appendLines(copy, text, { sync: false });
    }
    return copy;
  };
}
