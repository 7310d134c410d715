import { type Catalog, loadCatalog } from '../../skills/catalog.js';
import { stampOf } from '../../system/read.js';
import type { Workspace } from '../../workspace/paths.js';
import type { Settings } from '../../workspace/settings.js';

let last: { basis: string; catalog: Catalog } | undefined;

/** The last hop's catalog, with the skills that it has parsed, unless a skill has been added, removed or edited since. */
export function catalogFor(workspace: Workspace, settings: Settings): Catalog {
  const catalog = loadCatalog(workspace, settings);
  const basis = JSON.stringify([workspace.root, catalog.files, catalog.files.map(stampOf)]);
  if (last?.basis !== basis) last = { basis, catalog };
  return last.catalog;
}
