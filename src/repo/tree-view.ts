import { estimateTokens, headWithin } from '../models/tokens.js';

/** The files by folder, a line for each. If they do not fit, the deepest and largest folders give only a count. */
export function treeWithin(files: string[], tokens: number): string {
  const deepest = files.reduce((most, file) => Math.max(most, file.split('/').length - 1), 0);
  let text = '';
  for (let depth = deepest; depth >= 0; depth--) {
    const folders = foldersOf(files, depth);
    for (const named of [Number.POSITIVE_INFINITY, 40, 12, ...(depth <= 1 ? [3] : [])]) {
      text = [...folders].map(([folder, entries]) => `${folder}: ${listOf(entries, named)}`).join('\n');
      if (estimateTokens(text) <= tokens) return text;
    }
  }
  return `${headWithin(text, tokens)}…`;
}

/** For each folder down to `depth`, its files and, at that depth, its folders, each with its number of files. */
function foldersOf(files: string[], depth: number): Map<string, Map<string, number>> {
  const folders = new Map<string, Map<string, number>>();
  for (const file of files) {
    const steps = file.split('/');
    const at = Math.min(depth, steps.length - 1);
    const folder = `${steps.slice(0, at).join('/') || '.'}/`;
    const entry = `${steps[at]}${at < steps.length - 1 ? '/' : ''}`;
    const entries = folders.get(folder) ?? new Map<string, number>();
    folders.set(folder, entries.set(entry, (entries.get(entry) ?? 0) + 1));
  }
  return new Map([...folders].sort(([a], [b]) => (a === './' ? -1 : b === './' || a > b ? 1 : -1)));
}

function listOf(entries: Map<string, number>, named: number): string {
  const folders = [...entries].flatMap(([name, count]) => (name.endsWith('/') ? `${name} (${count})` : []));
  const files = [...entries.keys()].filter((name) => !name.endsWith('/'));
  const more = files.length - named;
  return [...folders, ...files.slice(0, named), ...(more > 0 ? [`and ${more} more`] : [])].join(', ');
}
