import { extname, isAbsolute } from 'node:path';
import * as z from 'zod';
import { t } from '../system/language.js';
import { mapOf, seconds, text, wordOf } from './spellings.js';

export const parseModeSchema = wordOf(['text', 'json', 'lines']);

const manifestSchema = mapOf(
  {
    command: z.string().trim().min(1),
    args: z.array(text).default([]),
    stdin: text.optional(),
    env: z.record(z.string(), text).default({}),
    cwd: text.optional(),
    assemble: z.array(mapOf({ into: text, from_template: text })).default([]),
    parse: parseModeSchema.default('text'),
    timeout: seconds.optional(),
  },
  { parse_mode: 'parse', timeout_seconds: 'timeout' },
);

/** The program that a `skill_exec` step runs. Every string is a template, and may hold `{baseDir}`. */
export type Entrypoint = z.infer<typeof manifestSchema>;

const INTERPRETERS: Record<string, string> = {
  '.js': 'node',
  '.mjs': 'node',
  '.cjs': 'node',
  '.py': 'python',
  '.sh': 'bash',
  '.ps1': 'pwsh -File',
};

/** A manifest, or the path of a script in the skill's folder, which becomes the manifest that runs it there. */
export const entrypointSchema = z.preprocess((written, context) => {
  if (typeof written !== 'string') return written;
  const script = written.trim().replaceAll('\\', '/');
  if (isAbsolute(script) || script.split('/').includes('..')) {
    context.addIssue({ code: 'custom', message: t`expected the path of a script inside the skill's folder` });
  }
  const quoted = `'{baseDir}/${script.replaceAll("'", `'\\''`)}'`;
  return { command: `${INTERPRETERS[extname(script).toLowerCase()] ?? ''} ${quoted}`, cwd: '{baseDir}' };
}, manifestSchema);

/** Replaces `{baseDir}`, and leaves the template expression `{{baseDir}}` alone. */
export function fillBaseDir(source: string, dir: string): string {
  return source.replace(/(?<!\{)\{(baseDir|base_dir)\}|\{(baseDir|base_dir)\}(?!\})/g, () => dir);
}
