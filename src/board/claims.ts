import { type Statement, statementsIn, withoutStatements } from '../results/claims.js';
import { digestOf } from '../system/digest.js';
import { readData, type Unit, type UnitHeader } from './data-file.js';
import type { Planned } from './subtask.js';

/** What is needed of a subtask to read its results. */
export interface ResultSource {
  name: string;
  files: { data: string };
  plan?: Pick<Planned, 'fields' | 'verify'>;
  /** The ids of its claims that do not count. */
  refuted?: ReadonlySet<string>;
}

export interface Claim extends Statement {
  id: string;
  header?: UnitHeader;
}

/**
 * One mention in one place. The id changes with the claim's words, so a verdict never applies to a corrected claim. It
 * holds a source's position and not its path, which may move.
 */
export function claimId(
  subtask: string,
  header: UnitHeader | undefined,
  { text, row }: Omit<Statement, 'lines'>,
): string {
  const place = [header?.position ?? header?.source, header?.sheet, row ?? header?.read_from];
  return digestOf(JSON.stringify([subtask, ...place, text])).slice(0, 12);
}

function claimsOfUnit({ name, plan }: ResultSource, { header, text }: Unit): Claim[] {
  return statementsIn(text, plan?.fields).map((one) => ({ ...one, header, id: claimId(name, header, one) }));
}

/** In plan order. What one unit says twice is one claim. */
export function* claimsOf(subtask: ResultSource): Generator<Claim> {
  const seen = new Set<string>();
  for (const unit of readData(subtask.files.data))
    for (const claim of claimsOfUnit(subtask, unit)) if (seen.size < seen.add(claim.id).size) yield claim;
}

/** A subtask's data without what was refuted. A verifier has none: verdicts are not results. */
export function* readStanding(subtask: ResultSource): Generator<Unit> {
  const { plan, files, refuted } = subtask;
  for (const unit of plan?.verify ? [] : readData(files.data)) {
    const gone = refuted?.size ? claimsOfUnit(subtask, unit).filter(({ id }) => refuted.has(id)) : [];
    yield gone.length > 0 ? { ...unit, text: withoutStatements(unit.text, gone) } : unit;
  }
}
