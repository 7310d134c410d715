import { loadCatalog } from '../../skills/catalog.js';
import { mermaidOf } from '../../skills/graph.js';
import type { Workspace } from '../../workspace/paths.js';
import { loadSettings } from '../../workspace/settings.js';

export function graphSkill(workspace: Workspace, name: string): { skill: string; mermaid: string } {
  return { skill: name, mermaid: mermaidOf(loadCatalog(workspace, loadSettings(workspace)).get(name)) };
}
