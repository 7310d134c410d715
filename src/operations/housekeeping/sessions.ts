import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { approvedScope } from '../../housekeeping/approval.js';
import { describeBytes, totalBytes } from '../../housekeeping/file-facts.js';
import { withHostLock } from '../../housekeeping/host-lock.js';
import { entryOf, Listing } from '../../housekeeping/listing.js';
import { MEMORY_JOURNAL } from '../../housekeeping/memory.js';
import { scanJournals } from '../../housekeeping/own-journals.js';
import {
  indexOf,
  isSqliteStore,
  removeFromIndex,
  type Scan,
  type Stale,
  scanStore,
} from '../../housekeeping/session-store.js';
import { moveToTrash } from '../../housekeeping/to-trash.js';
import { OUTPUTS_JOURNAL } from '../../report/output-file.js';
import { HAND_WRITTEN_JOURNAL } from '../../report/project-spending.js';
import { refuseSubagent } from '../../supervisor/nesting.js';
import { replaceFile } from '../../system/durable.js';
import { Fault, InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { namesIn } from '../../system/read.js';
import type { Language } from '../../system/text.js';
import { commandLine, expandHome, openClawFolder, type Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';

export const CRON_JOURNAL = 'cron';
const LEDGERS = [OUTPUTS_JOURNAL, MEMORY_JOURNAL, CRON_JOURNAL, HAND_WRITTEN_JOURNAL];

export interface SessionsOptions {
  /** A folder with a sessions.json. Default: those of OpenClaw's agents, and our own journals. */
  dir?: string;
  /** The person's reply to the preview, or `true` for a plain yes. Without one, nothing changes. */
  approval?: string | true;
  /** Run by cron: the schedule was approved, so no saved list limits it. */
  isScheduled?: boolean;
  language?: Language;
}

export interface SessionsCleanup {
  approved: boolean;
  orphans: Stale[];
  expired: Stale[];
  /** The paths of their files. */
  candidates: string[];
  trashed: string[];
  /** The sessions that there are now. */
  registered: number;
  /** Copies of the indexes as they were. */
  backups: string[];
  /** Stores that only OpenClaw itself can clean. */
  sqlite: string[];
  /** Why a store, or part of one, was left alone. */
  failure?: string;
  report: string;
  /** Where the report of an approved run is kept. */
  saved?: string;
}

type Swept = Scan & { trashed?: string[]; backup?: string; failure?: string };

/** Finds orphans and expired sessions, in the host's stores and in our own journals, and trashes them if approved. */
export async function cleanUpSessions(workspace: Workspace, options: SessionsOptions): Promise<SessionsCleanup> {
  if (options.approval) refuseSubagent(workspace, () => t`approve a clean-up`);
  const scannedAt = new Date();
  const dir = storePath(options.dir);
  const folders = dir ? [dir] : hostStores();
  const stores = folders.filter((folder) => !isSqliteStore(folder));
  // A store that the user named and that cannot be read stops everything.
  if (dir && stores.length > 0) scanStore(dir);
  const approved = options.approval === true || approvedScope(options.approval ?? '') !== undefined;
  const listing = new Listing(workspace, ['sessions', dir]);
  const isCovered = options.isScheduled ? () => true : listing.covered();

  const sweep = async ({ stale, registered }: Scan, folder?: string): Promise<Swept> => {
    if (!approved) return { stale, registered };
    const listed = stale.filter((one) => isCovered(entryOfStale(one)));
    const moved = await moveToTrash([...new Set(listed.flatMap(({ files }) => files.map(({ path }) => path)))]);
    const isGone = ({ files }: Stale): boolean =>
      !moved.failure || (files.length > 0 && files.every(({ path }) => !existsSync(path)));
    const gone = listed.filter(isGone);
    const keys = gone.filter(({ kind }) => kind === 'expired').map(({ key }) => key);
    const backup = folder && keys.length > 0 ? removeFromIndex(folder, keys) : undefined;
    return { ...moved, stale: gone, registered: registered - keys.length, backup };
  };
  const swept: Swept[] = [];
  for (const folder of stores) {
    const work = (): Promise<Swept> => sweep(scanStore(folder), folder);
    swept.push(await leftAloneOnError(() => (approved ? withHostLock(indexOf(folder), work) : work())));
  }
  if (!dir) swept.push(await leftAloneOnError(() => sweep(scanJournals(workspace, LEDGERS))));

  const stale = swept.flatMap((one) => one.stale);
  const failure = swept.flatMap((one) => one.failure ?? []).join('\n') || undefined;
  if (!approved) listing.save(stale.map(entryOfStale));
  else if (!failure && !options.isScheduled) listing.forget();
  const result = {
    approved,
    orphans: stale.filter(({ kind }) => kind === 'orphan'),
    expired: stale.filter(({ kind }) => kind === 'expired'),
    candidates: [...new Set(stale.flatMap(({ files }) => files.map(({ path }) => path)))],
    trashed: swept.flatMap((one) => one.trashed ?? []),
    registered: swept.reduce((sum, one) => sum + one.registered, 0),
    backups: swept.flatMap((one) => one.backup ?? []),
    sqlite: folders.filter(isSqliteStore),
    failure,
  };
  const language = options.language ?? 'zh';
  const toApprove = commandLine(workspace, 'sessions', 'cleanup', ...(dir ? ['--dir', dir] : []), '--yes');
  const report = fillTemplate(`${language}/sessions.md`, {
    ...result,
    stale,
    time: scannedAt.toLocaleString('sv-SE'),
    toApprove,
    size: (some: Stale[]) => describeBytes(totalBytes([...new Set(some.flatMap(({ files }) => files))])),
  });
  return { ...result, report, saved: approved ? keepReport(workspace, report) : undefined };
}

/** Resolves the path, and throws if it cannot be used. */
export function storePath(dir: string | undefined): string | undefined {
  if (dir === undefined) return undefined;
  const folder = resolve(expandHome(dir));
  if (existsSync(folder) ? statSync(folder).isDirectory() : isSqliteStore(folder)) return folder;
  throw new InputError(`--dir: ${folder} is not a folder. Name the one that holds sessions.json.`);
}

export function keepReport(workspace: Workspace, report: string): string {
  const file = join(workspace.root, 'reports', `sessions-${new Date().toISOString().replaceAll(':', '-')}.md`);
  replaceFile(file, `${report}\n`);
  return file;
}

function hostStores(): string[] {
  const agents = join(openClawFolder(), 'agents');
  return namesIn(agents)
    .map((agent) => join(agents, agent, 'sessions'))
    .filter((folder) => isSqliteStore(folder) || (existsSync(folder) && namesIn(folder).length > 0));
}

async function leftAloneOnError(work: () => Promise<Swept>): Promise<Swept> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof InputError || error instanceof Fault)) throw error;
    return { stale: [], registered: 0, failure: error.message };
  }
}

function entryOfStale({ kind, key, files }: Stale): string {
  return JSON.stringify([kind, key, files.map(entryOf)]);
}
