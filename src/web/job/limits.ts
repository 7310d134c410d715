// The page states these, and the server holds them.

/** A source's own limit is the same, so a larger file could not be read. */
export const MAX_UPLOAD_MB = 64;
export const MAX_SOURCES = 200;
/** The units of each subtask that a sample runs. */
export const SAMPLE_UNITS = 3;
