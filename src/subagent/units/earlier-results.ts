import { existsSync } from 'node:fs';
import { type ClosedUnit, readData, unitsOfAttempt } from '../../board/data-file.js';
import { filesOf, type Planned } from '../../board/subtask.js';
import type { Catalog } from '../../skills/catalog.js';
import type { Skill } from '../../skills/skill.js';
import { redact } from '../../system/secrets.js';
import type { Workspace } from '../../workspace/paths.js';
import type { Assignment } from '../assignment.js';
import { hasEffects, isReusable } from './recipe.js';
import { fileText, isOfRecipe, type UnitFiles, type WholeUnit } from './unit-files.js';

/** The runs whose results a hop may reuse. An attempt after a refusal is there to do better, and reuses none. */
export function runsToReuse({ brief: { progress }, subtask: { plan } }: Assignment): Planned['reuse_from'] {
  if (progress.isForNewInput) return [...(plan.reuse_from ?? []), { id: plan.id, session_key: plan.session_key }];
  return progress.attempt === 1 ? plan.reuse_from : undefined;
}

/** By basis, what an attempt made of each piece of text, also before its source was edited. */
export function resultsByBasis(file: string, attempt: number): Map<string, string> {
  const results = new Map<string, string>();
  // What an agent saved on the way is missing from the piece's own text.
  const hasSaved = new Set<string>();
  for (const { header, text } of unitsOfAttempt(file, attempt)) {
    const { key, part_of: whole, basis } = header;
    if (whole && header.read_to === undefined && !header.starts_over) hasSaved.add(whole);
    if (basis && !header.no_reuse && !hasSaved.has(whole ?? key)) results.set(basis, text);
  }
  return results;
}

/** What stands in for running a unit: its data from an earlier run, its intact file, or a person's file. */
export class EarlierResults {
  /** By key, then by recipe. */
  private index: Map<string, Map<string, ClosedUnit[]>> | undefined;
  /** Then it must run, even if its file is a person's. */
  private readonly hasEffects: boolean;
  private readonly mayReuse: boolean;

  constructor(
    private readonly given: { workspace: Workspace; plan: Planned; files: UnitFiles; skill: Skill; catalog: Catalog },
  ) {
    const { plan, skill, catalog } = given;
    this.hasEffects = hasEffects(plan, skill);
    this.mayReuse = plan.reuse_from !== undefined && isReusable(plan, skill, catalog);
  }

  /** False if `find` would find nothing, whatever the source says. */
  mayHave({ key, target }: Pick<WholeUnit, 'key' | 'target'>): boolean {
    if (this.hasEffects) return false;
    return (target !== undefined && existsSync(target)) || this.data().has(redact(key));
  }

  /** The unit's data, in its parts. Unless they are whole, the rest has to run. */
  find(unit: WholeUnit): ClosedUnit[] | undefined {
    if (this.hasEffects) return undefined;
    const header = { key: redact(unit.key), attempt: 1, source: unit.source };
    const present = this.given.files.look(unit);
    if (present?.kept) return [{ header: { ...header, kept: present.kept }, text: present.text.trimEnd() }];

    const parts = this.data().get(header.key)?.get(unit.recipe);
    const { recipe, no_reuse } = present?.record ?? {};
    const isIntact = present && this.mayReuse && recipe === unit.recipe && !no_reuse;
    const isFileNewer = isIntact && (!parts || !isWhole(parts) || fileText(unit, parts) !== present.text);
    const found = isFileNewer ? [{ header: { ...header, digest: recipe }, text: present.text.trimEnd() }] : parts;
    return found?.map((part) => ({ ...part, header: { ...part.header, reused: true } }));
  }

  private data(): Map<string, Map<string, ClosedUnit[]>> {
    if (this.index) return this.index;
    this.index = new Map();
    const { workspace, plan } = this.given;
    for (const { id } of (this.mayReuse && plan.reuse_from) || []) {
      for (const [{ key, digest = '' }, parts] of reusableUnits(filesOf(workspace, id).data)) {
        const known = this.index.get(key) ?? new Map<string, ClosedUnit[]>();
        if (isWhole(parts) || !isWhole(known.get(digest) ?? [])) this.index.set(key, known.set(digest, parts));
      }
    }
    return this.index;
  }
}

export function isWhole(parts: ClosedUnit[]): boolean {
  return parts.some(({ header }) => header.part_of === undefined);
}

/** Each finished unit's own header, with all its parts and itself last. Then the parts of those that were left open. */
function* reusableUnits(file: string): Generator<[ClosedUnit['header'], ClosedUnit[]]> {
  const open = new Map<string, ClosedUnit[]>();
  for (const { header, text } of readData(file)) {
    if (!header) continue;
    const whole = header.part_of ?? header.key;
    const parts = open.get(whole) ?? [];
    parts.push({ header, text });
    open.set(whole, parts);
    if (header.part_of !== undefined) continue;
    open.delete(whole);
    if (isOfRecipe(parts, header.digest)) yield [header, parts];
  }
  for (const [key, parts] of open) {
    const [{ header }] = parts as [ClosedUnit];
    if (parts.every((part) => part.header.read_to !== undefined) && isOfRecipe(parts, header.digest))
      yield [{ ...header, key }, parts];
  }
}
