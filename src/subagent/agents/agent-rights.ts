import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { filesOf, outputFolder, type Task } from '../../board/subtask.js';
import { isUrl } from '../../sources/source.js';
import { isWithin } from '../../system/real-paths.js';
import type { Workspace } from '../../workspace/paths.js';

/** Above this many, the files that share a folder are named by that folder, since a command line has its limits. */
const MOST_FILES = 24;
/** These would end a rule, or widen it. In a pattern each stands as `?`, which is any one character. */
const SPECIAL = /[()[\]{}*,\\\p{Cc}]/gu;
const PLACEHOLDER = /\{(folder|write|write_pattern|read|read_pattern|read_folder|host|board)\}/;

/** What the grant `edit` allows an agent program. */
export interface Rights {
  /** Where it works. */
  folder: string;
  write: string;
  files: string[];
  folders: string[];
  hosts: string[];
}

export function rightsOf(workspace: Workspace, task: Task): Rights | undefined {
  if (!task.agent || !task.grants.includes('edit')) return undefined;
  const write = task.repo?.worktree ?? outputFolder({ workspace, id: task.id });
  const locations = task.sources.map(({ location }) => location);
  const { files, folders } = fewer([
    ...locations.filter((location) => !isUrl(location) && !isWithin(write, location)),
    ...task.depends_on.map((id) => filesOf(workspace, id).data),
  ]);
  const outputs = fewer(task.depends_on.map((id) => outputFolder({ workspace, id })));
  return {
    folder: task.repo ? task.cwd : write,
    write,
    files: [...files, filesOf(workspace, task.id).task],
    folders: [...folders, ...outputs.files, ...outputs.folders],
    hosts: [...new Set(locations.filter((one) => isUrl(one) && URL.canParse(one)).map((url) => new URL(url).hostname))],
  };
}

/** The task's command as it is approved and run. A word with a placeholder stands once for each of its values. */
export function commandOf(workspace: Workspace, task: Task): string[] | undefined {
  const rights = rightsOf(workspace, task);
  if (!rights) return task.command;
  const { folder, write, files, folders, hosts } = rights;
  const pattern = (path: string): string => path.replace(SPECIAL, '?');
  const below = (path: string): string => `${pattern(path)}/**`;
  const values: Record<string, string[]> = {
    folder: [folder],
    write: [write],
    write_pattern: [below(write)],
    read: [...files, ...folders],
    read_pattern: [...files.map(pattern), ...folders.map(below)],
    read_folder: [...new Set([...files.map((file) => dirname(file)), ...folders])],
    host: hosts.map(pattern),
    // What `tasks append`, `checkpoint` and `return` write to.
    board: [workspace.tasks, workspace.journals, join(workspace.run, 'leases')],
  };
  return task.command?.flatMap((word) => {
    const [placeholder = '', name = ''] = PLACEHOLDER.exec(word) ?? [];
    return values[name]?.map((value) => word.replace(placeholder, () => value)) ?? word;
  });
}

function fewer(files: string[]): Pick<Rights, 'files' | 'folders'> {
  let paths = [...new Set(files)];
  const folders = new Set<string>();
  while (paths.length > MOST_FILES) {
    const counts = new Map<string, number>();
    for (const path of paths) for (const above of foldersAbove(path)) counts.set(above, (counts.get(above) ?? 0) + 1);
    const [deepest] = [...counts].filter(([, count]) => count > 1).sort(([a], [b]) => b.length - a.length)[0] ?? [];
    if (!deepest) break;
    const depth = deepest.split('/').length;
    const shared = new Set(
      [...counts].flatMap(([one, count]) => (count > 1 && one.split('/').length >= depth ? one : [])),
    );
    for (const one of shared) folders.add(one);
    paths = [...new Set(paths.map((path) => foldersAbove(path).findLast((one) => shared.has(one)) ?? path))];
  }
  return { files: paths.filter((path) => !folders.has(path)), folders: paths.filter((path) => folders.has(path)) };
}

/** Nearest first, and short of the home folder. */
function foldersAbove(path: string): string[] {
  const above = dirname(path);
  return above === path || isWithin(above, homedir()) ? [] : [above, ...foldersAbove(above)];
}
