import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fdatasyncSync,
  fstatSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from './errors.js';

// Each of these has reached the disk when it returns, and makes the file's folder if need be.

/** Readers see the old text or the new, never a mixture. */
export function replaceFile(file: string, text: string | Uint8Array, mode = 0o666): void {
  publish({ file, text, mode, place: renameSync });
}

/** The file appears whole or not at all. False, with nothing changed, if it was there already. */
export function createFile(file: string, text: string, mode = 0o666): boolean {
  try {
    publish({ file, text, mode, place: linkSync });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST' && (error as NodeJS.ErrnoException).syscall === 'link') return false;
    throw error;
  }
}

/** One write, so that several writers need no lock. A last line that a crash cut short is ended first. */
export function appendLines(file: string, lines: string): void {
  mkdirSync(dirname(file), { recursive: true });
  withDescriptor(openSync(file, 'a+'), (descriptor) => {
    const { size } = fstatSync(descriptor);
    const last = Buffer.from('\n');
    if (size > 0) readSync(descriptor, last, 0, 1, size - 1);
    writeFileSync(descriptor, `${last.toString() === '\n' ? '' : '\n'}${lines}\n`);
    fdatasyncSync(descriptor);
    if (size === 0) syncFolder(dirname(file));
  });
}

function publish(write: {
  file: string;
  text: string | Uint8Array;
  mode: number;
  place: (from: string, to: string) => void;
}): void {
  const folder = dirname(write.file);
  mkdirSync(folder, { recursive: true });
  const temporary = join(folder, `.${randomUUID()}.tmp`);
  try {
    withDescriptor(openSync(temporary, 'wx', write.mode), (descriptor) => {
      writeFileSync(descriptor, write.text);
      fsyncSync(descriptor);
    });
    write.place(temporary, write.file);
  } finally {
    rmSync(temporary, { force: true });
  }
  syncFolder(folder);
}

function syncFolder(folder: string): void {
  if (process.platform !== 'win32') withDescriptor(openSync(folder, 'r'), fsyncSync);
}

function withDescriptor(descriptor: number, use: (descriptor: number) => void): void {
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
