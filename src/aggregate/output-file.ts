import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import * as z from 'zod';
import { Journal, recordsOf } from '../journal/journal.js';
import { replaceFile } from '../workspace/durable.js';
import type { Workspace } from '../workspace/paths.js';
import { folderProblem } from '../workspace/read.js';
import { digestOf } from '../workspace/text.js';

const writtenSchema = z.object({ type: z.literal('output_written'), file: z.string(), digest: z.string() });

/**
 * Writes the output and says where. A file that we did not write, or that a person has edited since, is left alone
 * unless `force` is set: the output then goes beside it, with a suffix.
 */
export function writeOutput(workspace: Workspace, output: { file: string; text: string; force?: boolean }): string {
  const journal = new Journal(workspace, 'outputs');
  const ours = new Set([digestOf(''), ...[...recordsOf(writtenSchema, journal.readNew())].map(({ digest }) => digest)]);
  const isFree = (file: string): boolean => !existsSync(file) || ours.has(digestOf(readFileSync(file, 'utf8')));
  const { dir, name, ext } = parse(output.file);
  let { file } = output;
  for (let suffix = 2; !output.force && !isFree(file); suffix++) file = join(dir, `${name}-${suffix}${ext}`);
  journal.append({ type: 'output_written', file, digest: digestOf(output.text) });
  replaceFile(file, output.text);
  return file;
}

/** Its folder need not exist, but must be possible to make. */
export function outputProblems(file: string): string[] {
  if (existsSync(file) && statSync(file).isDirectory()) return [`${file} is a folder. Name a file.`];
  const problem = folderProblem(dirname(file));
  return problem ? [problem] : [];
}
