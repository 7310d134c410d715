import { type UnitHeader, unitsOfAttempt } from '../board/data-file.js';
import type { PlannedSubtask, Source } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import { estimateTokens } from '../models/tokens.js';
import { windowOf } from '../models/window.js';
import { keptTranscriber } from '../sources/pictures/transcriber.js';
import { isUrl, readDocument } from '../sources/source.js';
import { batchOf, partTokens } from '../subagent/units/parts.js';
import { Fault } from '../system/errors.js';
import { sizeOf } from '../system/read.js';
import { redact } from '../system/secrets.js';
import type { Settings } from '../workspace/settings.js';
import { BYTES_PER_TOKEN, type ToPay } from './estimate.js';

/** Enough to tell how many tokens a byte of the other files holds. */
const FILES_READ = 8;

/** An amount of a subtask's work. A piece is one run of its skill, and `tokens` are those of the sources' text. */
export interface Work {
  pieces: number;
  tokens: number;
  rows: number;
}

/** What a subtask has paid for, and what is left of `toPay`, the sources that no earlier run has done. */
export async function workOf(
  { subtask, progress }: TrackedSubtask<PlannedSubtask>,
  toPay: ToPay['sources'],
  settings: Settings,
): Promise<{ done: Work; left: Work }> {
  const { workspace, plan, files } = subtask;
  const units = new Map<string, UnitHeader[]>();
  const finished = new Set(progress.skipped);
  for (const { header } of unitsOfAttempt(files.data, progress.attempt)) {
    const key = header.part_of ?? header.key;
    if (header.part_of === undefined) finished.add(key);
    if (header.run && !header.reused && !units.get(key)?.push(header)) units.set(key, [header]);
  }

  const begun = plan.sources.filter(({ location }) => units.has(redact(location)) && !isUrl(location));
  const read = new Map<string, { tokens: number; characters: number }>();
  const plain = { tokens: 0, bytes: 0 };
  for (const source of begun.slice(-FILES_READ)) {
    const options = { ...source, rows: plan.each === 'row', transcriber: keptTranscriber({ workspace, settings }) };
    const { text } = (await readDocument(source.location, options).catch(unlessFault)) ?? {};
    if (!text) continue;
    const tokens = estimateTokens(text);
    read.set(source.location, { tokens, characters: text.length });
    if (source.tokens !== undefined) continue;
    plain.tokens += tokens;
    plain.bytes += sizeOf(source.location);
  }
  const density = plain.bytes > 0 ? plain.tokens / plain.bytes : 1 / BYTES_PER_TOKEN;
  const tokensOf = ({ location, tokens }: Source): number =>
    read.get(location)?.tokens ?? tokens ?? (isUrl(location) ? 0 : sizeOf(location) * density);

  const done = { pieces: 0, tokens: 0, rows: 0 };
  const left = { pieces: 0, tokens: 0, rows: 0 };
  const shares = new Map(toPay.map(({ location, share = 1 }) => [location, share]));
  const part = partTokens(windowOf(settings.model));
  let pages = 0;
  for (const source of plan.sources) {
    const key = redact(source.location);
    const own = units.get(key) ?? [];
    const rows = own.reduce((sum, { rows = 0, reused_rows = 0 }) => sum + rows - reused_rows, 0);
    const characters = own.reduce((sum, { read_from = 0, read_to = read_from }) => sum + read_to - read_from, 0);
    const share = shares.get(source.location) ?? 0;
    const isWhole = own.length > 0 && finished.has(key);
    const paid = isWhole ? share || 1 : characters / (read.get(source.location)?.characters ?? Infinity);
    done.pieces += new Set(own.map(({ run }) => run)).size;
    done.tokens += paid * tokensOf(source);
    done.rows += rows;
    // A source with no tokens at all cannot be read.
    if (finished.has(key) || share === 0 || (source.tokens === 0 && !source.pictures)) continue;
    const tokens = Math.max(0, share - paid) * tokensOf(source);
    const rowsLeft = Math.max(0, Math.round(share * (source.rows ?? 0)) - rows);
    left.pieces += Math.max(1, Math.ceil(tokens / part), Math.ceil(rowsLeft / batchOf(plan)));
    left.tokens += tokens;
    left.rows += rowsLeft;
    if (isUrl(source.location)) pages++;
  }
  // Nothing is fetched for a forecast, so a web page is taken to be like the sample.
  left.tokens += (pages * done.tokens) / (done.pieces || 1);
  return { done, left };
}

function unlessFault(error: unknown): undefined {
  if (!(error instanceof Fault)) throw error;
  return undefined;
}
