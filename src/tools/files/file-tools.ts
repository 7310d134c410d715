import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import * as z from 'zod';
import { keptText } from '../../sources/pictures/transcriber.js';
import { previewOf } from '../../sources/preview.js';
import type { Transcriber } from '../../sources/read-bytes.js';
import { readSource } from '../../sources/source.js';
import { isRecord } from '../../system/documents.js';
import { Fault, messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { sizeOf } from '../../system/read.js';
import { isFolder } from '../../system/real-paths.js';
import { clip, oneLine } from '../../system/text.js';
import type { Workspace } from '../../workspace/paths.js';
import type { Settings } from '../../workspace/settings.js';
import type { Access } from '../grants.js';
import { pageOf, pageTokens, pagingArguments } from '../paging.js';
import { compilePattern, withinTimeLimit } from '../pattern.js';
import { defineTool, type Tool } from '../tool.js';
import { rewrite } from './edit-tools.js';
import type { FilePolicy } from './file-policy.js';
import { linesAt, pageOfLines } from './lines.js';
import { entriesOf, filesUnder } from './walk.js';

const MAX_MATCHES = 100;

interface FileToolContext {
  files: FilePolicy;
  settings: Settings;
  workspace: Workspace;
  access: Access;
}

const readFileArguments = z.object({ path: z.string().min(1), ...pagingArguments });

const readLinesArguments = z.object({
  path: z.string().min(1),
  start_line: z.int().optional(),
  end_line: z.int().optional(),
});

export function readFile({ files, settings, access }: FileToolContext): Tool {
  // Paging through a PDF would otherwise parse all of it for each page.
  let last: { version: string; text: string } | undefined;
  async function textOf(path: string, signal?: AbortSignal): Promise<string> {
    const file = files.toRead(path);
    const { ino, ctimeMs, size } = statSync(file);
    const version = `${file} ${ino} ${ctimeMs} ${size}`;
    if (last?.version === version) return last.text;
    const text = await readSource(file, { signal, raw: files.isInWorktree(file), ...access.reading?.(file) });
    last = { version, text };
    return text;
  }
  const byCharacter = defineTool({
    name: 'read_file',
    description: 'Read a file or document as text. offset and limit count characters.',
    schema: readFileArguments,
    run: async ({ path, ...page }, signal) => pageOf(await textOf(path, signal), page, settings),
  });
  if (!files.worktree) return byCharacter;
  const byLine = defineTool({
    name: 'read_file',
    description: 'Read a file, or a range of its lines. Each line is shown as NUMBER|text.',
    schema: readLinesArguments,
    run: async ({ path, start_line: from, end_line: to }, signal) =>
      pageOfLines(await textOf(path, signal), { from, to }, pageTokens(settings)),
  });
  // An offset is not offered, but a line that is too long for one page is read on with it.
  const run: Tool['run'] = (args, signal) => (isRecord(args) && args.offset ? byCharacter : byLine).run(args, signal);
  return Object.assign(byCharacter, { forAgents: { ...byLine, run } });
}

const listDirArguments = z.object({ path: z.string().optional(), offset: pagingArguments.offset });

export function listDir({ files, settings }: FileToolContext): Tool {
  const describe = (name: string, real: string): string =>
    isFolder(real) ? `${name}/` : `${name} (${sizeOf(real)} bytes)`;
  const listing = (path = '.'): string[] => {
    if (files.meansEverywhere(path)) return files.places().map((place) => describe(place, place));
    const folder = files.toRead(path);
    if (!isFolder(folder)) return [describe(folder, folder)];
    return entriesOf(folder, (real) => files.mayRead(real)).map((entry) => describe(basename(entry.path), entry.real));
  };
  return defineTool({
    name: 'list_dir',
    description: 'List a folder, or with no path all that you may read.',
    schema: listDirArguments,
    run: ({ path, offset }) => pageOf(listing(path).join('\n') || 'No files.', { offset }, settings),
  });
}

const searchFilesArguments = z.object({ pattern: z.string().min(1), path: z.string().optional() });

export function searchFiles(context: FileToolContext): Tool {
  return Object.assign(searching(context, false), {
    forAgents: context.files.worktree ? searching(context, true) : undefined,
  });
}

function searching({ files, access, ...context }: FileToolContext, isByLine: boolean): Tool {
  return defineTool({
    name: 'search_files',
    description: `Find a regular expression in files. Gives ${isByLine ? 'path:line: text' : 'offsets for read_file'}.`,
    schema: searchFilesArguments,
    async run({ pattern, path = '.' }, signal) {
      const expression = compilePattern(pattern);
      const places = files.meansEverywhere(path) ? files.places() : [files.toRead(path)];
      const lines: string[] = [];
      const unreadable: string[] = [];
      const ignored = files.worktree
        ? await (await import('../../repo/changes.js')).ignoredIn(files.worktree)
        : undefined;
      // A search reads no picture anew: a repository may hold thousands.
      const transcriber: Transcriber = async (picture) =>
        keptText(context.workspace, picture) ?? { problem: 'is a picture.' };
      const isSearched = (file: string): boolean => files.mayRead(file) && !ignored?.has(file);
      for (const { real } of filesUnder(places, isSearched, (error) => unreadable.push(messageOf(error)))) {
        const options = { ...access.reading?.(real), signal, raw: files.isInWorktree(real), transcriber };
        const { text, gaps } = await previewOf(real, options);
        if (gaps[0]) unreadable.push(`${real}: ${gaps[0].reason}`);
        const found = withinTimeLimit({ pattern, text, match: () => excerpts(text, expression) });
        const numbers = isByLine
          ? linesAt(
              text,
              found.map(({ offset }) => offset),
            )
          : undefined;
        for (const [index, { offset, shown }] of found.entries())
          lines.push(
            numbers ? `${files.nameOf(real)}:${numbers[index]}: ${shown}` : `${real} offset=${offset}: ${shown}`,
          );
        if (lines.length > MAX_MATCHES) break;
      }
      const notes = [
        lines.length === 0 && 'No matches.',
        lines.length > MAX_MATCHES && `[Only the first ${MAX_MATCHES} matches. Narrow the pattern or the path.]`,
        unreadable.length > 0 && `[Files not searched: ${unreadable.length}. ${unreadable[0]}]`,
      ];
      return [...lines.slice(0, MAX_MATCHES), ...notes.filter(Boolean)].join('\n');
    },
  });
}

/** Each match with some of its line. One that the excerpt before it already shows is left out. */
function excerpts(text: string, expression: RegExp): { offset: number; shown: string }[] {
  const found: { offset: number; shown: string }[] = [];
  let shownTo = 0;
  for (const { index, 0: match } of text.matchAll(expression)) {
    if (match === '' || index + match.length <= shownTo) continue;
    const before = /[^\n\udc00-\udfff][^\n]*$|$/.exec(text.slice(Math.max(0, index - 60), index))?.[0] ?? '';
    const after = /^.{0,100}/u.exec(text.slice(index + match.length, index + match.length + 200))?.[0] ?? '';
    shownTo = index + match.length + after.length;
    found.push({ offset: index - before.length, shown: oneLine(before + clip(match, 200) + after) });
    if (found.length > MAX_MATCHES) break;
  }
  return found;
}

const writeFileArguments = z.object({ path: z.string().min(1), content: z.string() });

export function writeFile({ files }: FileToolContext): Tool {
  const writing = (description: string, isCode: boolean): Tool =>
    defineTool({
      name: 'write_file',
      description,
      schema: writeFileArguments,
      run({ path, content }) {
        const file = files.toWrite(path);
        if (isFolder(file)) throw new Fault('permanent', t`${path}: is a folder. Name a file in it.`);
        // An agent is shown every file with LF line ends.
        const text = isCode && hasOnlyCrlf(file) ? content.replace(/\r?\n/g, '\r\n') : content;
        rewrite(file, text);
        return `Wrote ${Buffer.byteLength(text)} bytes to ${isCode ? files.nameOf(file) : file}`;
      },
    });
  return Object.assign(writing('Create or replace a file in your output folder.', false), {
    forAgents: files.worktree ? writing('Create a file, or replace all of one.', true) : undefined,
  });
}

function hasOnlyCrlf(file: string): boolean {
  const text = existsSync(file) ? readFileSync(file, 'latin1') : '';
  return text.includes('\r\n') && !/(?<!\r)\n/.test(text);
}
