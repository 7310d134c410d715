import { mermaidOf } from '../../skills/graph.js';
import type { Workspace } from '../../workspace/paths.js';
import { installedIn } from '../workspace/installed.js';

export function graphSkill(workspace: Workspace, name: string): { skill: string; mermaid: string } {
  return { skill: name, mermaid: mermaidOf(installedIn(workspace).catalog.get(name)) };
}
