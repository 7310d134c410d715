import { breakerMark, markOf } from '../board/state.js';
import type { LineView } from '../board/view.js';
import type { Language } from '../workspace/text.js';
import { fit, markdownTable } from './table.js';

const STOPPED = { zh: '🛑 已停止', en: '🛑 Stopped' };
const HEADER = { zh: ['子任务', '状态', '结果', '问题'], en: ['Subtask', 'Status', 'Result', 'Problem'] };

/** `width` is the terminal's, and the problems are cut to what it leaves. */
export function progressTable(lines: LineView[], language: Language, width = 100): string {
  const counts = new Map<string, number>();
  for (const { name } of lines) counts.set(name, (counts.get(name) ?? 0) + 1);
  const rows = lines.map((line) => [
    fit(counts.get(line.name) === 1 ? line.name : line.id, 28),
    markOfLine(line, language),
    `${line.completed}/${line.total}${line.spent.tokens ? `, ${compact(line.spent.tokens)} tokens` : ''}`,
  ]);
  const taken = markdownTable(HEADER[language].slice(0, -1), rows).split('\n')[1]?.length ?? 0;
  const room = Math.min(60, Math.max(8, width - taken - 4));
  return markdownTable(
    HEADER[language],
    rows.map((row, index) => [...row, fit(lines[index]?.problem ?? '—', room)]),
  );
}

export function markOfLine(line: LineView, language: Language): string {
  if (line.cause === 'stopped' && line.state === 'partial') return STOPPED[language];
  return line.cause === 'breaker' ? breakerMark(line.failures, language) : markOf(line.state, language);
}

let compactFormat: Intl.NumberFormat | undefined;

/** As in 12.3K. The format is slow to make, and the live table asks for many. */
export function compact(count: number): string {
  compactFormat ??= new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });
  return compactFormat.format(count);
}
