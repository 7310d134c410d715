// Apart from the records' schemas, so that `--help` does not load zod.

/** What a run may do only if its approval said so: run commands, and reach pages that a model chose. */
export const GRANTS = ['commands', 'web'] as const;
