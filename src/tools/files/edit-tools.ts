import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { replaceFile } from '../../system/durable.js';
import { Fault } from '../../system/errors.js';
import { isFolder } from '../../system/real-paths.js';
import { defineTool, type Tool } from '../tool.js';
import type { FilePolicy } from './file-policy.js';

// Offered only in a git worktree, where the last commit can undo whatever they do.

const editFileArguments = z.object({
  path: z.string().min(1),
  old: z.string().min(1),
  new: z.string(),
  all: z.boolean().optional(),
});

export function editFile({ files }: { files: FilePolicy }): Tool {
  return defineTool({
    name: 'edit_file',
    description: 'Replace exact text in a file. old must occur once, unless all is true.',
    schema: editFileArguments,
    run({ path, old, new: fresh, all }) {
      const file = files.toWrite(path);
      if (!existsSync(file) || isFolder(file)) throw new Fault('permanent', `${path}: there is no such file.`);
      // As bytes, so that the rest of the file stays as it is, whatever its encoding.
      const text = readFileSync(file, 'latin1');
      const asInFile = (given: string): string =>
        Buffer.from(text.includes('\r\n') ? given.replace(/\r?\n/g, '\r\n') : given).toString('latin1');
      const exact = Buffer.from(old).toString('latin1');
      const pieces = text.split(text.includes(exact) ? exact : asInFile(old));
      const count = pieces.length - 1;
      if (count === 0) throw new Fault('permanent', `${path}: does not hold that text. Read it, and copy it exactly.`);
      if (count > 1 && !all)
        throw new Fault('permanent', `${path}: holds that text ${count} times. Give more of it, or set all.`);
      rewrite(file, Buffer.from(pieces.join(asInFile(fresh)), 'latin1'));
      return `Replaced ${count} in ${file}`;
    },
  });
}

const moveFileArguments = z.object({ path: z.string().min(1), to: z.string().min(1) });

export function moveFile({ files }: { files: FilePolicy }): Tool {
  return defineTool({
    name: 'move_file',
    description: 'Move or rename a file or folder.',
    schema: moveFileArguments,
    run({ path, to }) {
      const [source, target] = [present(files, path), files.toUnlink(to)];
      if (existsSync(target))
        throw new Fault('permanent', `${to}: exists already. Delete it first, or use another name.`);
      mkdirSync(dirname(target), { recursive: true });
      renameSync(source, target);
      return `Moved to ${target}`;
    },
  });
}

const deleteFileArguments = z.object({ path: z.string().min(1) });

export function deleteFile({ files }: { files: FilePolicy }): Tool {
  return defineTool({
    name: 'delete_file',
    description: 'Delete a file or folder.',
    schema: deleteFileArguments,
    run({ path }) {
      const file = present(files, path);
      rmSync(file, { recursive: true });
      return `Deleted ${file}`;
    },
  });
}

/** Replaces a file and keeps its mode. */
export function rewrite(file: string, content: string | Uint8Array): void {
  replaceFile(file, content, statSync(file, { throwIfNoEntry: false })?.mode);
}

function present(files: FilePolicy, path: string): string {
  const file = files.toUnlink(path);
  if (lstatSync(file, { throwIfNoEntry: false })) return file;
  throw new Fault('permanent', `${path}: there is no such file.`);
}
