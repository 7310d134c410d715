import { estimateTokens, headWithin } from '../models/tokens.js';

/** Every path if they fit, or else with ever shallower folders standing for their files. */
export function treeWithin(files: string[], tokens: number): string {
  const paths = files.map((file) => file.split('/'));
  for (let depth = paths.reduce((most, { length }) => Math.max(most, length), 1); ; depth--) {
    const counts = new Map<string, number>();
    for (const steps of paths) {
      const entry = steps.length > depth ? `${steps.slice(0, depth).join('/')}/` : steps.join('/');
      counts.set(entry, (counts.get(entry) ?? 0) + 1);
    }
    const text = [...counts]
      .map(([entry, count]) => (entry.endsWith('/') ? `${entry} (${count} files)` : entry))
      .join('\n');
    if (estimateTokens(text) <= tokens) return text;
    if (depth === 1) return `${headWithin(text, tokens).replace(/\n.*$/, '')}\n…`;
  }
}
