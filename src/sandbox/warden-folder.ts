import { lstatSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { t } from '../system/language.js';
import { realPath } from '../system/real-paths.js';
import { NoSandbox } from './no-sandbox.js';
import { missingPart } from './start-problems.js';

/** The path of a socket has at most 108 bytes. */
const LONGEST_TEMP = 36;

/**
 * Gives a warden a folder for its sockets. The runtime guards the dotfiles of its working folder by making placeholders
 * there, if that folder is writable inside. The one that holds these is always read-only, so it makes none.
 */
export async function inWardenFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const missing = missingPart();
  if (missing) throw new NoSandbox(missing);
  const uid = process.getuid?.();
  const temp = realPath(tmpdir());
  const all = join(Buffer.byteLength(temp) > LONGEST_TEMP ? realPath('/tmp') : temp, `openclaw-sandbox-${uid}`);
  mkdirSync(all, { recursive: true, mode: 0o700 });
  const stats = lstatSync(all);
  if (!stats.isDirectory() || stats.uid !== uid)
    throw new NoSandbox(t`The sandbox cannot start. ${all} is not your own folder. Remove it, or set TMPDIR.`);
  const folder = mkdtempSync(`${all}/`);
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
