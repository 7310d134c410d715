import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { replaceFile } from '../../system/durable.js';
import { Fault } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { isFolder } from '../../system/real-paths.js';
import { defineTool, type Tool } from '../tool.js';
import type { FilePolicy } from './file-policy.js';
import { replaceText } from './replace-text.js';

// Offered only in a git worktree, where the last commit can undo whatever they do.

const editFileArguments = z.object({
  path: z.string().min(1),
  old: z.string().min(1),
  new: z.string(),
  all: z.boolean().optional(),
});

export function editFile({ files }: { files: FilePolicy }): Tool {
  const editing = (receipt: (file: string, count: number, shown: string) => string): Tool =>
    defineTool({
      name: 'edit_file',
      description: 'Replace exact text in a file. old has no line numbers, and must occur once unless all is true.',
      schema: editFileArguments,
      run({ path, old, new: fresh, all }) {
        const file = files.toWrite(path);
        if (!existsSync(file) || isFolder(file)) throw new Fault('permanent', t`${path}: there is no such file.`);
        const { content, count, shown } = replaceText(readFileSync(file), { path, old, fresh, all });
        rewrite(file, content);
        return receipt(file, count, shown);
      },
    });
  return Object.assign(
    editing((file, count) => `Replaced ${count} in ${file}`),
    { forAgents: editing((file, count, shown) => `Replaced ${count} in ${files.nameOf(file)}:\n${shown}`) },
  );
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
  throw new Fault('permanent', t`${path}: there is no such file.`);
}
