import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';

const PARSER_ERRORS = ['FormatError', 'XRefEntryException', 'XRefParseException', 'ParserEOFException'];
let guarded = 0;

/** PDF.js fetches pages ahead and may never await them, so one that is damaged would end the process. */
export async function survivingPrefetch<T>(work: () => Promise<T>): Promise<T> {
  if (guarded++ === 0) process.on('unhandledRejection', onRejection);
  try {
    return await work();
  } finally {
    // Node reports a rejection only after the pending promises have run.
    await setImmediate();
    if (--guarded === 0) process.off('unhandledRejection', onRejection);
  }
}

function onRejection(reason: unknown): void {
  const isParsers = reason instanceof Error && PARSER_ERRORS.includes(reason.name);
  if (!isParsers && process.listenerCount('unhandledRejection') === 1) throw reason;
}

export function damaged(error: unknown): string {
  return t`is damaged (${messageOf(error).slice(0, 100)}), so text may be missing. Give an intact copy.`;
}

/** PDF.js reads a stream that is missing, or that starts wrongly, as an empty one. Its page would then pass for blank. */
export function hasLostStreams(bytes: Uint8Array): boolean {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1');
  if (!file.slice(-4096).includes('%%EOF')) return true;
  if (file.includes('/Encrypt')) return false;
  const starts = file.matchAll(
    /\/Filter ?\[? ?\/FlateDecode[^<>]{0,200}>>\s{0,4}stream\r?\n(?!\s{0,2}endstream)(.)(.)/gs,
  );
  for (const [, first = '', second = ''] of starts) {
    const header = first.charCodeAt(0) * 256 + second.charCodeAt(0);
    if ((header & 0x0f00) !== 0x0800 || header % 31 !== 0) return true;
  }
  return false;
}
