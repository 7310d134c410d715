import { join } from 'node:path';
import type { Catalog } from '../../skills/catalog.js';
import type { Skill } from '../../skills/skill.js';
import type { ReadOptions } from '../../sources/read-bytes.js';
import { readDocument, withGaps } from '../../sources/source.js';
import { t } from '../../system/language.js';
import { isFolder } from '../../system/real-paths.js';
import { safeName } from '../../system/text.js';
import type { Access } from '../../tools/grants.js';
import { openToolbox } from '../../tools/toolbox.js';
import type { Workspace } from '../../workspace/paths.js';
import type { Settings } from '../../workspace/settings.js';

/** The tools of a skill that runs outside the board. Besides `access`, they read its folders and its spilled results. */
export async function openSkillTools(
  run: { workspace: Workspace; settings: Settings; catalog: Catalog; skill: Skill; session: string },
  access: Omit<Access, 'outputDir'>,
): Promise<Awaited<ReturnType<typeof openToolbox>> & { spillDir: string }> {
  const { workspace, settings, catalog, skill, session } = run;
  const spillDir = join(workspace.run, 'spill', safeName(session));
  const outputDir = join(workspace.outputs, safeName(session));
  const readable = [...access.readable, spillDir, ...catalog.foldersOf(skill)];
  return { ...(await openToolbox({ workspace, settings, access: { ...access, readable, outputDir } })), spillDir };
}

/** For the templates' `inputs`. One file or page is also given as text, as the board gives it. */
export async function sourceInputs(
  sources: string[],
  options: ReadOptions & { onNotice?(text: string): void },
): Promise<Record<string, unknown>> {
  const [source, ...others] = sources;
  if (source === undefined || others.length > 0 || isFolder(source)) return { sources };
  const document = await readDocument(source, options);
  for (const { reason } of document.gaps ?? []) options.onNotice?.(t`Not all of ${source} was read: ${reason}`);
  return { sources, source, source_text: withGaps(document) };
}
