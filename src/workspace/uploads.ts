import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { removeLeftovers, syncFolder, temporaryIn } from '../system/durable.js';
import { namesIn } from '../system/read.js';
import { safeName } from '../system/text.js';
import type { Workspace } from './paths.js';

// A file is kept as `<digest>/<name>`. Dropped twice, it has one path, so the same job resumes and is not paid for again.

const DIGEST = /^[\da-f]{16}$/;

/** The file appears whole or not at all. Gives its path below the uploads folder. */
export async function keepUpload(
  { uploads }: Workspace,
  name: string,
  bytes: AsyncIterable<Uint8Array>,
): Promise<string> {
  mkdirSync(uploads, { recursive: true });
  removeLeftovers(uploads);
  const [draft, hash] = [temporaryIn(uploads), createHash('sha256')];
  const handle = await open(draft, 'wx');
  try {
    for await (const chunk of bytes) {
      hash.update(chunk);
      await handle.appendFile(chunk);
    }
    await handle.sync();
    const kept = join(hash.digest('hex').slice(0, 16), safeFileName(name));
    const file = join(uploads, kept);
    // Replacing it would make it look edited to a project that has read it.
    if (!existsSync(file)) {
      mkdirSync(dirname(file), { recursive: true });
      renameSync(draft, file);
      for (const folder of [dirname(file), uploads]) syncFolder(folder);
    }
    return kept;
  } finally {
    await handle.close();
    rmSync(draft, { force: true });
  }
}

/** The ending says what format it is, so it outlasts the shortening of a long name. */
function safeFileName(name: string): string {
  const last = name.split(/[/\\]/).at(-1) ?? '';
  const ending = /^\.[a-z\d]{1,10}$/i.exec(extname(last))?.[0] ?? '';
  return safeName(last.slice(0, last.length - ending.length)) + ending;
}

function foldersIn({ uploads }: Workspace): string[] {
  return namesIn(uploads).flatMap((name) => (DIGEST.test(name) ? join(uploads, name) : []));
}

/** Absolute paths. */
export function uploadsIn(workspace: Workspace): string[] {
  return foldersIn(workspace).flatMap((folder) => namesIn(folder).map((name) => join(folder, name)));
}

export function removeEmptyUploadFolders(workspace: Workspace): void {
  for (const folder of foldersIn(workspace)) if (namesIn(folder).length === 0) rmdirSync(folder);
}
