import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import PQueue from 'p-queue';
import { digestOf } from '../../system/digest.js';
import { t } from '../../system/language.js';
import { runProgram } from '../../system/programs.js';
import { findLibreOffice, needsLibreOffice } from './find-libre-office.js';
import type { Target } from './identify.js';
import { withoutOutsideLinks } from './outside-links.js';

const TIMEOUT_MS = 180_000;
const MEGABYTE = 1024 * 1024;
const MAX_RESULT_BYTES = 256 * MEGABYTE;
const MAX_KEPT_BYTES = 64 * MEGABYTE;

type Setting = [path: string, name: string, value: string | number | boolean];

/** No macro runs, no link is followed, and a formula keeps the value that it was saved with. */
const SETTINGS: Setting[] = [
  ['Office.Common/Security/Scripting', 'DisableMacrosExecution', true],
  ['Office.Common/Security/Scripting', 'MacroSecurityLevel', 3],
  ['Office.Common/Security/Scripting', 'DisableActiveContent', true],
  ['Office.Common/Security/Scripting', 'BlockUntrustedRefererLinks', true],
  // "Never" is 0 for Writer and 1 for Calc.
  ['Office.Writer/Content/Update', 'Link', 0],
  ['Office.Calc/Content/Update', 'Link', 1],
  ['Office.Calc/Formula/Load', 'OOXMLRecalcMode', 1],
  ['Office.Calc/Formula/Load', 'ODFRecalcMode', 1],
  // Impress fetches linked pictures all the same. A proxy of no known scheme fails each request before it connects.
  ['Inet/Settings', 'ooInetProxyType', 2],
  ...['HTTP', 'HTTPS', 'FTP'].flatMap((scheme): Setting[] => [
    ['Inet/Settings', `ooInet${scheme}ProxyName`, 'none://none'],
    ['Inet/Settings', `ooInet${scheme}ProxyPort`, 1],
  ]),
];
const PROFILE = `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">${SETTINGS.map(
  ([path, name, value]) =>
    `<item oor:path="/org.openoffice.${path}"><prop oor:name="${name}" oor:op="fuse"><value>${value}</value></prop></item>`,
).join('')}</oor:items>`;

/** Each takes a few hundred megabytes. */
const queue = new PQueue({ concurrency: 2 });
/** The latest results, since a job reads a source more than once. */
const kept = new Map<string, Buffer>();

interface Conversion {
  /** LibreOffice's name for the format that the bytes are in. */
  filter: string;
  target: Target;
  signal?: AbortSignal;
  timeoutMs?: number;
}

export async function convert(bytes: Uint8Array, conversion: Conversion): Promise<Buffer> {
  const program = findLibreOffice();
  if (!program) throw new Error(needsLibreOffice(`.${conversion.target}`));
  const key = `${program} ${conversion.target} ${digestOf(bytes)}`;
  const result = kept.get(key) ?? (await queue.add(async () => kept.get(key) ?? run(program, bytes, conversion)));
  kept.delete(key);
  kept.set(key, result);
  let size = 0;
  for (const [one, { length }] of [...kept].reverse()) {
    size += length;
    if (size > MAX_KEPT_BYTES) kept.delete(one);
  }
  return result;
}

async function run(program: string, bytes: Uint8Array, conversion: Conversion): Promise<Buffer> {
  const { filter, target, signal, timeoutMs = TIMEOUT_MS } = conversion;
  signal?.throwIfAborted();
  const folder = await mkdtemp(join(tmpdir(), 'openclaw-convert-'));
  try {
    // With a profile of its own, it does not hand the work to a LibreOffice that the user has open.
    const profile = join(folder, 'profile');
    await mkdir(join(profile, 'user'), { recursive: true });
    await writeFile(join(profile, 'user/registrymodifications.xcu'), PROFILE);
    await writeFile(join(folder, 'source'), await withoutOutsideLinks(bytes, filter));
    const { problem, timedOut } = await runProgram({
      argv: [
        program,
        `-env:UserInstallation=${pathToFileURL(profile)}`,
        ...['--headless', '--norestore', `--infilter=${filter}`, '--convert-to', target, '--outdir', folder],
        join(folder, 'source'),
      ],
      cwd: folder,
      env: { ...process.env, TMPDIR: folder, no_proxy: '', NO_PROXY: '' },
      timeoutMs,
      signal,
    });
    if (problem)
      throw new Error(
        t`could not be converted: LibreOffice ${problem}. ${timedOut ? t`Split it, or save` : t`Save`} it as .${target}.`,
      );
    // It exits with 0 when it fails.
    const result = join(folder, `source.${target}`);
    if (!existsSync(result))
      throw new Error(
        t`is encrypted or damaged: LibreOffice could not open it. Save it as .${target}, with no password.`,
      );
    if ((await stat(result)).size > MAX_RESULT_BYTES)
      throw new Error(t`converts to more than ${MAX_RESULT_BYTES / MEGABYTE} MB, which is the limit. Split it.`);
    return await readFile(result);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
