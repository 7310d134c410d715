import { randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fdatasyncSync,
  fstatSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from './errors.js';
import { identify } from './processes.js';

const TEMPORARY = /^\.openclaw-tasks-(\d+)-[\da-f-]{36}\.tmp$/;
/** What FAT, exFAT and some network folders answer when asked for a hard link. */
const NO_LINKS = ['EPERM', 'ENOTSUP', 'ENOSYS'];

interface Write {
  file: string;
  text: string | Uint8Array;
  mode?: number;
}

// Each of these has reached the disk when it returns, and makes the file's folder if need be.

/** Readers see the old text or the new, never a mixture. */
export function replaceFile(file: string, text: string | Uint8Array, mode = 0o666): void {
  publish({ file, text, mode }, (draft) => renameSync(draft, file));
  writingTo(file, () => syncFolder(dirname(file)));
}

/** The file appears whole or not at all. False, with nothing changed, if it was there already. */
export function createFile(file: string, text: string): boolean {
  const isNew = publishNew({ file, text });
  writingTo(file, () => syncFolder(dirname(file)));
  return isNew;
}

/** `createFile` for many files, with one sync per folder. Existing files are left unchanged. */
export function createFiles(files: Iterable<Write>): void {
  const folders = new Set<string>();
  for (const write of files) {
    publishNew(write);
    folders.add(dirname(write.file));
  }
  for (const folder of folders) writingTo(folder, () => syncFolder(folder));
}

function publishNew(write: Write): boolean {
  const { file } = write;
  return publish(write, (draft) => {
    try {
      linkSync(draft, file);
    } catch (error) {
      if (codeOf(error) === 'EEXIST' || existsSync(file)) return false;
      if (!NO_LINKS.includes(codeOf(error) ?? '')) throw error;
      renameSync(draft, file);
    }
    return true;
  });
}

/**
 * One write, so that several writers need no lock. A last line that a crash cut short is ended first.
 * A new file begins with `firstLine`.
 * With `sync: false` the lines survive a kill at once, and a power cut after the file's next synced append.
 */
export function appendLines(file: string, lines: string, { sync = true, firstLine = '' } = {}): void {
  writingTo(file, () =>
    withDescriptor(openInFolder(file, 'a+'), (descriptor) => {
      const { size } = fstatSync(descriptor);
      const before = size === 0 ? firstLine && `${firstLine}\n` : endsLine(descriptor, size) ? '' : '\n';
      writeFileSync(descriptor, `${before}${lines && `${lines}\n`}`);
      if (sync) fdatasyncSync(descriptor);
      if (size === 0) syncFolder(dirname(file));
    }),
  );
}

/** Flushes what was appended with `sync: false`. */
export function syncFile(file: string): void {
  writingTo(file, () => withDescriptor(openInFolder(file, 'a'), fdatasyncSync));
}

const lastByte = new Uint8Array(1);

function endsLine(descriptor: number, size: number): boolean {
  return readSync(descriptor, lastByte, 0, 1, size - 1) === 0 || lastByte[0] === 10;
}

/** Sets `file` as the path of a system error, which would otherwise name a temporary file or none. */
export function writingTo<T>(file: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw codeOf(error) ? Object.assign(error as Error, { path: file }) : error;
  }
}

/** A temporary path. Its name has our pid, so that `removeLeftovers` can tell when we have died. */
export function temporaryIn(folder: string): string {
  return join(folder, `.openclaw-tasks-${process.pid}-${randomUUID()}.tmp`);
}

/** Removes the temporary files of dead processes. It ignores system errors, since leftovers are harmless. */
export function removeLeftovers(folder: string): void {
  try {
    for (const name of readdirSync(folder)) {
      const pid = TEMPORARY.exec(name)?.[1];
      if (pid && !identify(Number(pid))) rmSync(join(folder, name), { recursive: true, force: true });
    }
  } catch (error) {
    if (!codeOf(error)) throw error;
  }
}

function publish<T>(write: Write, place: (draft: string) => T): T {
  const draft = temporaryIn(dirname(write.file));
  return writingTo(write.file, () => {
    try {
      withDescriptor(openInFolder(draft, 'wx', write.mode), (descriptor) => {
        writeFileSync(descriptor, write.text);
        if (write.text.length > 0) fsyncSync(descriptor);
      });
      return place(draft);
    } finally {
      if (existsSync(draft)) unlinkSync(draft);
    }
  });
}

function openInFolder(file: string, flags: string, mode?: number): number {
  try {
    return openSync(file, flags, mode);
  } catch {
    // Usually the folder is missing. Any other cause makes one of these two calls throw.
    makeFolder(dirname(file));
    return openSync(file, flags, mode);
  }
}

/** Syncs the parent of each new folder, or a power cut could lose the folder and its files. */
function makeFolder(folder: string): void {
  const first = mkdirSync(folder, { recursive: true });
  for (let made = folder; first && made.startsWith(first); made = dirname(made)) syncFolder(dirname(made));
}

export function syncFolder(folder: string): void {
  if (process.platform !== 'win32') withDescriptor(openSync(folder, 'r'), fsyncSync);
}

function withDescriptor(descriptor: number, use: (descriptor: number) => void): void {
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
