// Apart from the records' schemas, so that `--help` does not load zod.

/** What a run may do only if its approval said so: run commands, and reach pages that a model chose. */
export const GRANTS = ['commands', 'web'] as const;

/** A subtask may also be granted `edit`, which lets an agent program change its folder. Our own agent always may. */
export const SUBTASK_GRANTS = ['edit', ...GRANTS] as const;
export type SubtaskGrant = (typeof SUBTASK_GRANTS)[number];

/** Those of a subtask's grants that a run of a skill knows. */
export function runGrants(grants: readonly string[] = []): (typeof GRANTS)[number][] {
  return GRANTS.filter((grant) => grants.includes(grant));
}
