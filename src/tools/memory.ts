import { existsSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import * as z from 'zod';
import { readSource } from '../sources/source.js';
import { appendLines } from '../system/durable.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { isWithin, realPath } from '../system/real-paths.js';
import { redact } from '../system/secrets.js';
import { clip, fold, oneLine } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { filesUnder } from './files/walk.js';
import { defineTool, type Tool } from './tool.js';

const memorySaveArguments = z.object({ content: z.string(), path: z.string().optional() });

/** It only ever appends, whatever `mode` a skill asks for: OpenClaw and its user write in the same files. */
export function memorySave({ workspace }: { workspace: Workspace }): Tool {
  return defineTool({
    name: 'memory_save',
    description: 'Add a note to long-term memory.',
    schema: memorySaveArguments,
    run({ content, path }) {
      const memory = realPath(workspace.memory);
      const today = new Date().toLocaleDateString('sv-SE');
      const file = realPath(resolve(memory, (path || `${today}.md`).replace(/^(\.\/)?memory\//, '')));
      if (!isNote(memory, file) || /^memory\.md$/i.test(path ?? '')) {
        throw new Fault('permanent', t`${path}: is not a note in memory/. Use a path such as memory/topic.md.`);
      }
      if (content.trim() === '') return 'Nothing to save.';
      appendLines(file, `${redact(content).trimEnd()}\n`);
      return `Saved to ${join('memory', relative(memory, file))}`;
    },
  });
}

const memorySearchArguments = z.object({ query: z.string(), max_results: z.int().min(1).optional() });

export function memorySearch({ workspace }: { workspace: Workspace }): Tool {
  return defineTool({
    name: 'memory_search',
    description: 'Search long-term memory by keywords.',
    schema: memorySearchArguments,
    async run({ query, max_results = 5 }, signal) {
      const memory = realPath(workspace.memory);
      const words = wordsOf(query);
      const passages: { note: string; text: string; has: string[] }[] = [];
      for (const { real } of filesUnder(existsSync(memory) ? [memory] : [], (file) => isInMemory(memory, file))) {
        if (!isNote(memory, real)) continue;
        const note = join('memory', relative(memory, real));
        // One damaged note must not hide the others.
        const whole = await readSource(real, { signal }).catch(() => signal?.throwIfAborted() ?? '');
        for (const text of whole.split(/\n\s*\n/)) {
          const folded = fold(text);
          const has = words.filter((word) => folded.includes(word));
          if (has.length > 0) passages.push({ note, text, has });
        }
      }
      const counts = new Map<string, number>();
      for (const word of passages.flatMap(({ has }) => has)) counts.set(word, (counts.get(word) ?? 0) + 1);
      const rarity = (word: string): number => Math.log(1 + passages.length / (counts.get(word) ?? 1));
      const best = passages
        .map((passage) => ({ ...passage, score: passage.has.reduce((sum, word) => sum + rarity(word), 0) }))
        // Daily notes are named by date, so this puts the newest first among equals.
        .reverse()
        .sort((a, b) => b.score - a.score)
        .slice(0, max_results);
      const lines = best.map(({ note, text, has }) => `- ${note}: ${excerptOf(text, has)}`);
      return lines.join('\n') || 'Nothing in memory matches.';
    },
  });
}

const isInMemory = (memory: string, file: string): boolean =>
  isWithin(memory, file) && !`${sep}${relative(memory, file)}`.includes(`${sep}.`);

const isNote = (memory: string, file: string): boolean => isInMemory(memory, file) && /\.md$/i.test(file);

/** The segmenter also splits Chinese, which has no spaces. */
function wordsOf(query: string): string[] {
  const segments = [...new Intl.Segmenter('zh', { granularity: 'word' }).segment(fold(clip(query, 2000)))];
  return [...new Set(segments.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment))];
}

/** A long passage starts at the line that has the most query words. */
function excerptOf(text: string, words: string[]): string {
  const lines = text.split('\n');
  const hits = lines.map(fold).map((line) => words.filter((word) => line.includes(word)).length);
  const from = text.length > 500 ? hits.indexOf(hits.reduce((a, b) => Math.max(a, b))) : 0;
  return clip(oneLine(lines.slice(from).join('\n')), 500);
}
