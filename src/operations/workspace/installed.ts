import { WrittenFiles } from '../../board/written-files.js';
import type { Installed } from '../../planner/check-plan.js';
import { loadCatalog } from '../../skills/catalog.js';
import type { Workspace } from '../../workspace/paths.js';
import { loadSettings } from '../../workspace/settings.js';

/** The settings and the skills that a request is checked against. */
export function installedIn(workspace: Workspace): Installed {
  const settings = loadSettings(workspace);
  const written = new WrittenFiles(workspace);
  return { workspace, settings, catalog: loadCatalog(workspace, settings), written: () => written.all() };
}
