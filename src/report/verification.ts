import { claimsOf } from '../board/claims.js';
import type { Gap } from '../board/gaps.js';
import { withMembers } from '../board/links.js';
import type { Subtask } from '../board/subtask.js';
import { type ClaimVerdict, OUTCOMES, type Outcome, readVerdicts } from '../board/verdicts.js';
import type { Language } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';

export interface JudgedClaim extends ClaimVerdict, Pick<Gap, 'sheet' | 'row'> {
  claim: string;
  /** The subtask that made the claim. */
  subtask: string;
  source: string | null;
  verifier: string;
}

export interface Verification {
  counts: Record<Outcome, number>;
  /** All but the supported, in plan order. */
  claims: JudgedClaim[];
  /** The data files in which a person can correct a verdict. */
  files: string[];
}

/** Of several verdicts on one claim, the first of these stands. */
const PRECEDENCE: Outcome[] = ['refuted', 'unclear', 'supported', 'unchecked'];

/** What the verifiers say of the claims as they are now. Undefined if there is no verifier. */
export function verificationOf(subtasks: Subtask[], language: Language): Verification | undefined {
  const verifiers = subtasks.filter(({ plan }) => plan?.verify);
  if (verifiers.length === 0) return undefined;
  const byId = new Map(subtasks.map((subtask) => [subtask.id, subtask]));
  const judged = new Map<string, JudgedClaim>();
  for (const { name: verifier, plan, files } of verifiers) {
    const verdicts = readVerdicts(files.data);
    const [none, slip] = ['none', 'slip'].map((kind): ClaimVerdict => {
      return { verdict: 'unchecked', reason: fillTemplate(`${language}/verdicts.md`, { kind, file: files.data }) };
    }) as [ClaimVerdict, ClaimVerdict];
    for (const checked of withMembers(plan?.verify ?? [], (id) => byId.get(id)?.plan)) {
      for (const { id, text, header, row } of claimsOf(byId.get(checked.id) as Subtask)) {
        const verdict = verdicts.get(id) ?? (verdicts.has(id) ? slip : none);
        const other = judged.get(id);
        if (other && PRECEDENCE.indexOf(other.verdict) <= PRECEDENCE.indexOf(verdict.verdict)) continue;
        const place = { source: header?.source ?? null, sheet: header?.sheet, row };
        judged.set(id, { ...verdict, claim: text, subtask: checked.name, ...place, verifier });
      }
    }
  }
  const all = [...judged.values()];
  const counts = OUTCOMES.map((outcome) => [outcome, all.filter(({ verdict }) => verdict === outcome).length]);
  return {
    counts: Object.fromEntries(counts),
    claims: all.filter(({ verdict }) => verdict !== 'supported'),
    files: verifiers.map(({ files }) => files.data),
  };
}

export function describeVerification({ counts }: Verification, language: Language): string {
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  return fillTemplate(`${language}/verdicts.md`, { kind: 'summary', total, ...counts });
}
