import { commandLine, type Workspace } from '../workspace/paths.js';
import { readProject } from './project.js';

/** What resumes a project where it last ran. Without its `--redis`, work for workers would run on this machine. */
export function spawnCommand(workspace: Workspace, name: string): string {
  const { redis } = readProject(workspace, name, () => false);
  return commandLine(workspace, 'tasks', 'spawn', name, ...(redis ? ['--redis', redis] : []));
}
