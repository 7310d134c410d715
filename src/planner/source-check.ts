import type { SourceCheck } from '../board/project.js';
import type { Source } from '../board/subtask.js';
import { estimateTokens } from '../models/tokens.js';
import { columnProblems } from '../results/fields.js';
import { keptTranscriber, type TranscriberOptions } from '../sources/pictures/transcriber.js';
import { type Preview, previewOf } from '../sources/preview.js';
import { formatOf, isUrl } from '../sources/source.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { redact } from '../system/secrets.js';
import type { CheckedPlan } from './check-plan.js';
import { needsMending } from './needs-mending.js';

/** After this, only the tables that are read by row are opened, since the plan depends on them. */
const MAX_CHECK_MS = 30_000;
const SLOW_MS = 3000;
/** The approval shows all that are kept. */
const PROBLEMS_KEPT = 20;

type Opened = Pick<Preview, 'gaps' | 'columns' | 'notices'> & { tokens: number; rows: number; pictures: number };
type Context = TranscriberOptions & { signal?: AbortSignal; onNotice?(text: string): void };

/**
 * Opens a plan's files before anything is paid for: it counts their rows, tokens and scans, checks their columns against
 * the fields, and lists what cannot be read. That, and a URL, is left to the run, where it holds up nothing else.
 */
export async function checkSources(checked: CheckedPlan, context: Context): Promise<CheckedPlan> {
  const sources = checked.sources.map((own) => [...own]);
  const opened = new Map<string, Opened | undefined>();
  const found: SourceCheck = { gaps: [], notices: [], unreadable: 0, partly_read: 0, pictures: 0, unopened: 0 };
  const problems: string[] = [];
  const startedAt = performance.now();
  let isAnnounced = false;
  for (const [index, subtask] of checked.plan.subtasks.entries()) {
    const own = subtask.command ? [] : (sources[index] ?? []);
    const isByRow = subtask.each === 'row';
    for (const [at, source] of own.entries()) {
      if (isUrl(source.location)) continue;
      const spentMs = performance.now() - startedAt;
      if (spentMs > SLOW_MS && !isAnnounced) context.onNotice?.(t`Opening the sources, to see what can be read.`);
      isAnnounced ||= spentMs > SLOW_MS;
      const key = JSON.stringify([source.location, source.raw, source.encoding, source.sheet, isByRow]);
      if (!opened.has(key)) {
        opened.set(key, isByRow || spentMs < MAX_CHECK_MS ? await open(source, isByRow, context) : undefined);
        note(found, source, opened.get(key));
      }
      const { tokens, pictures, rows, columns, gaps } = opened.get(key) ?? {};
      // The size of a plain text file is estimate enough, and a plan may have very many.
      const isSized = !gaps?.length && formatOf(source.location) === undefined && !pictures;
      own[at] = { ...source, ...(columns && { rows }), ...(!isSized && { tokens, pictures: pictures || undefined }) };
      for (const problem of columns ? columnProblems(subtask, columns) : [])
        problems.push(t`subtask "${subtask.name}": ${source.location} ${problem}`);
    }
  }
  if (problems.length > 0) throw InputError.listing(needsMending(checked.label), problems);
  return { ...checked, sources, sourceCheck: found };
}

async function open({ location, raw, encoding, sheet }: Source, rows: boolean, context: Context): Promise<Opened> {
  let pictures = 0;
  const transcriber = keptTranscriber(context, () => pictures++);
  const { signal } = context;
  const { text, places, gaps, columns, notices } = await previewOf(location, {
    raw,
    encoding,
    sheet,
    rows,
    signal,
    transcriber,
  });
  return { tokens: estimateTokens(text), gaps, columns, notices, rows: places.length, pictures };
}

function note(found: SourceCheck, { location }: Source, opened: Opened | undefined): void {
  if (!opened) return void found.unopened++;
  const { tokens, gaps, notices = [], pictures } = opened;
  const source = redact(location);
  found.pictures += pictures;
  if (gaps.length > 0) found[tokens > 0 ? 'partly_read' : 'unreadable']++;
  if (gaps[0] && found.gaps.length < PROBLEMS_KEPT)
    found.gaps.push({ source, reason: redact(gaps[0].reason), more: gaps.length - 1 || undefined });
  for (const reason of notices.slice(0, PROBLEMS_KEPT - found.notices.length))
    found.notices.push({ source, reason: redact(reason) });
}
