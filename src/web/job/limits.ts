// The page states these, and the server holds them.

/** A source's own limit is the same, so a larger file could not be read. */
export const MAX_UPLOAD_MB = 64;
export const TOO_LARGE = {
  en: `It is larger than ${MAX_UPLOAD_MB} MB, which is the limit. Split it.`,
  zh: `文件超过 ${MAX_UPLOAD_MB} MB 的上限，请拆分。`,
};
export const MAX_SOURCES = 200;
/** The units of each subtask that a sample runs. */
export const SAMPLE_UNITS = 3;
