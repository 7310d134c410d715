const HOUR_MS = 60 * 60 * 1000;

const UNITS: [name: string, ms: number][] = [
  ['ms|milliseconds?|毫秒', 1],
  ['s|secs?|seconds?|秒钟?', 1000],
  ['m|mins?|minutes?|分钟?', 60_000],
  ['h|hours?|小时', HOUR_MS],
];
const PART = String.raw`(\d+(?:\.\d+)?) ?(?:${UNITS.map(([name]) => `(${name})`).join('|')})(?![a-z])`;
const SPAN = `(?<span>(?:${PART} ?){1,3})`;
const NAMED_WAITS = [
  String.raw`retry_?delay[\\": ]+${SPAN}`,
  `(?:(?:try again|retry(?:ing)?|resets?|available) (?:in|after)|wait(?: for)?):? (?:about )?${SPAN}`,
  `${SPAN}[之以]?后[再重]`,
  `(?:等待|稍等|稍候) ?${SPAN}`,
].map((pattern) => new RegExp(pattern, 'i'));

/** The wait that a server's headers ask for, up to an hour. */
export function retryAfterIn(headers: Pick<Headers, 'get'> | undefined): number | undefined {
  const after = headers?.get('retry-after') || 'none';
  const waitMs = [
    Number(headers?.get('retry-after-ms') || 'none'),
    Number(after) * 1000,
    msUntilDate(Date.parse(after), headers),
  ].find(Number.isFinite);
  return waitMs === undefined ? undefined : Math.min(Math.max(0, waitMs), HOUR_MS);
}

/** By the server's own clock where it gives that, since ours may be wrong. */
export function msUntilDate(time: number, headers: Pick<Headers, 'get'> | undefined): number {
  return time - (Date.parse(headers?.get('date') ?? '') || Date.now());
}

/** The wait that an error's text names, up to an hour. */
export function waitNamedIn(text: string): number | undefined {
  const span = NAMED_WAITS.map((pattern) => pattern.exec(text)?.groups?.span).find(Boolean);
  if (!span) return undefined;
  const parts = [...span.matchAll(new RegExp(PART, 'gi'))].map(
    ([, amount, ...units]) => Number(amount) * (UNITS[units.findIndex(Boolean)]?.[1] ?? 0),
  );
  return Math.min(Math.ceil(parts.reduce((sum, ms) => sum + ms)), HOUR_MS);
}
