import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, parse } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { idOfFile } from '../board/subtask.js';
import { Journal } from '../journal/journal.js';
import type { NewRecord } from '../journal/records.js';
import { t } from '../system/language.js';
import { folderProblem } from '../system/read.js';
import type { Workspace } from '../workspace/paths.js';

export const OUTPUTS_JOURNAL = 'outputs';

const WRITE_SIZE = 64 * 1024;
const FORMATS = ['csv', 'tsv', 'xlsx', 'json', 'jsonl', 'html'] as const;
const OTHER_SPELLINGS = new Map<string, Format>([
  ['htm', 'html'],
  ['ndjson', 'jsonl'],
]);
/** Text of any kind, and endings such as `.v2` or `.2026-04`, which name no format. */
const TAKES_MARKDOWN = /^(?:|md|markdown|mdown|mkd|mdx|qmd|rmd|txt|text|log|out|v?\d[^a-z]*|.{9,}|.*[^a-z\d].*)$/;

export type Format = 'md' | (typeof FORMATS)[number];

export type Written = NewRecord<'output_written'>;

export interface NewOutput extends Pick<Written, 'file' | 'project' | 'data'> {
  content: Iterable<string> | AsyncIterable<Uint8Array>;
  force?: boolean;
  /** The projects whose outputs are newer than this one's. */
  laterRuns?: string[];
}

/** Why the file that was asked for is kept. */
export type Obstacle = 'foreign' | 'fuller' | 'newer';

/**
 * Streams the output to disk, where it appears whole, and says where. Unless `force` is set, it goes beside a file that
 * we did not write, that a person has edited since, that a later run wrote, or that holds results which the new one
 * would lack.
 */
export async function writeOutput(
  workspace: Workspace,
  output: NewOutput,
): Promise<{ file: string; obstacle?: Obstacle }> {
  const { content } = output;
  const { dir, name, ext } = parse(output.file);
  mkdirSync(dir, { recursive: true });
  const temporary = join(dir, `.${randomUUID()}.tmp`);
  try {
    await pipeline(
      Symbol.iterator in content ? inLargePieces(content) : content,
      createWriteStream(temporary, { flags: 'wx', flush: true }),
    );
    const earlier = writtenOutputs(workspace);
    const obstacle = output.force ? undefined : await obstacleAt(output.file, output, earlier);
    let { file } = output;
    for (let suffix = 2; obstacle && (await obstacleAt(file, output, earlier)); suffix++)
      file = join(dir, `${name}-${suffix}${ext}`);
    // The record goes first, so that no output of ours is ever taken for a person's.
    const record = { file, digest: await digestOfFile(temporary), project: output.project, data: output.data };
    new Journal(workspace, OUTPUTS_JOURNAL).append({ type: 'output_written', ...record });
    renameSync(temporary, file);
    return { file, obstacle };
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Oldest first. */
export function writtenOutputs(workspace: Workspace): Written[] {
  return [...new Journal(workspace, OUTPUTS_JOURNAL).readNew()].filter((record) => record.type === 'output_written');
}

/** It holds just what we once wrote there. */
export async function isAsWritten(workspace: Workspace, file: string): Promise<boolean> {
  const digests = writtenOutputs(workspace).flatMap((record) => (record.file === file ? record.digest : []));
  const isFile = digests.length > 0 && statSync(file, { throwIfNoEntry: false })?.isFile() === true;
  return isFile && digests.includes(await digestOfFile(file));
}

/** Its folder need not exist, but must be possible to make. */
export function outputProblems(file: string): string[] {
  if (existsSync(file) && statSync(file).isDirectory()) return [t`${file} is a folder. Name a file.`];
  if (idOfFile(basename(file)) && basename(dirname(file)) === 'tasks')
    return [t`${file} is named like a file of the board. Choose another name.`];
  const problem = folderProblem(dirname(file));
  return problem ? [problem] : [];
}

/** The format that the file's extension names, if we can write it. */
export function formatOf(file: string): Format | undefined {
  const extension = extname(file).slice(1).toLowerCase();
  if (TAKES_MARKDOWN.test(extension)) return 'md';
  return FORMATS.find((format) => format === extension) ?? OTHER_SPELLINGS.get(extension);
}

export function formatProblems(file: string): string[] {
  if (formatOf(file)) return [];
  return [t`${file}: ${extname(file)} files cannot be written. Use one of .md, .${FORMATS.join(', .')}.`];
}

export function* inLargePieces(pieces: Iterable<string>): Generator<string> {
  let pending = '';
  for (const piece of pieces) {
    pending += piece;
    if (pending.length < WRITE_SIZE) continue;
    yield pending;
    pending = '';
  }
  yield pending;
}

async function obstacleAt(file: string, output: NewOutput, earlier: Written[]): Promise<Obstacle | undefined> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats || (stats.isFile() && stats.size === 0)) return undefined;
  const digest = stats.isFile() && (await digestOfFile(file));
  // By name and not by path, so that a workspace can be moved.
  const ours = earlier.findLast((record) => record.digest === digest && basename(record.file) === basename(file));
  if (!ours) return 'foreign';
  if (output.laterRuns?.some((run) => run === ours.project)) return 'newer';
  const held = Object.keys(ours.data);
  // Another project, such as the same plan run again, has subtasks of its own and need only have some results.
  const losesData =
    ours.project === output.project
      ? held.some((id) => !Object.hasOwn(output.data, id))
      : held.length > 0 && Object.keys(output.data).length === 0;
  return losesData ? 'fuller' : undefined;
}

async function digestOfFile(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest('hex').slice(0, 16);
}
