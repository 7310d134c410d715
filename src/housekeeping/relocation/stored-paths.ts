import { dirname, isAbsolute, join } from 'node:path';
import { readData } from '../../board/data-file.js';
import { templateOf } from '../../board/links.js';
import type { Project } from '../../board/project.js';
import { commandsIn, filesOf } from '../../board/subtask.js';
import type { Placement } from '../../repo/placement.js';
import type { Workspace } from '../../workspace/paths.js';

/** The paths that a workspace's projects name, by what they are for. */
export interface StoredPaths {
  sources: string[];
  /** Where commands run. */
  folders: string[];
  /** The folders that outputs go to. */
  outputs: string[];
  programs: string[];
  repos: Placement[];
}

export function storedPaths(projects: Project[]): StoredPaths {
  const planned = projects.flatMap(({ subtasks }) => subtasks);
  const tasks = planned.map(templateOf);
  const rules = planned.flatMap(({ rule }) => rule ?? []);
  const sources = tasks.flatMap((task) => task.sources);
  const distinct = (paths: (string | undefined)[]): string[] =>
    [...new Set(paths)].filter((path): path is string => path !== undefined && isAbsolute(path));
  const files = [
    ...projects.flatMap(({ output, written_output }) => [output, written_output]),
    ...[...tasks, ...sources].map(({ target }) => target),
    ...rules.map(({ template }) => template.write_to && join(fixedStart(template.write_to), 'file')),
  ];
  const commands = tasks.flatMap(({ command = [], acceptance }) => [command, ...commandsIn(acceptance)]);
  return {
    sources: distinct([
      ...sources.map(({ location }) => location),
      ...rules.flatMap((rule) => [...rule.within, ...rule.sources.map(({ location }) => fixedStart(location))]),
    ]),
    folders: distinct(tasks.map(({ cwd }) => cwd)),
    outputs: distinct(distinct(files).map((file) => dirname(file))),
    programs: distinct(commands.map(([program]) => program)),
    repos: projects.flatMap(({ repo }) => repo ?? []),
  };
}

/** The folder of a template or a glob, or the whole of a plain path. */
const fixedStart = (path: string): string => path.replace(/\/?[^/]*[{*?].*/s, '');

export function allOf({ sources, folders, outputs, programs, repos }: StoredPaths): string[] {
  return [...sources, ...folders, ...outputs, ...programs, ...repos.map(({ root }) => root)];
}

/** By source, the digest that its file had when it was read. */
export function digestsRead(workspace: Workspace, projects: Project[]): Map<string, string> {
  const digests = new Map<string, string>();
  for (const { id } of projects.flatMap(({ subtasks }) => subtasks))
    for (const { header } of readData(filesOf(workspace, id).data))
      if (header?.source && header.file_digest) digests.set(header.source, header.file_digest);
  return digests;
}
