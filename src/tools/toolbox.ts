import { isUrl } from '../sources/source.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import { execCommand } from './command.js';
import { showDiff } from './files/diff-tool.js';
import { deleteFile, editFile, moveFile } from './files/edit-tools.js';
import { FilePolicy } from './files/file-policy.js';
import { listDir, readFile, searchFiles, writeFile } from './files/file-tools.js';
import { publishArtifact } from './files/publish.js';
import type { Access, Grant } from './grants.js';
import { webFetch, webSearch } from './http/web-tools.js';
import { openMcpTools } from './mcp-tools.js';
import { memorySave, memorySearch } from './memory.js';
import { emitText, matchPattern } from './text-tools.js';
import type { Tool, Toolbox } from './tool.js';

/** Tools that higher layers add. No MCP tool may take their names. */
const RESERVED_NAMES = ['append_data', 'checkpoint', 'return_tag', 'meta_invoke'];

const WRITERS = ['write_file', 'edit_file', 'move_file', 'delete_file', 'exec_command'];

interface ToolContext {
  workspace: Workspace;
  settings: Settings;
  access: Access;
}

/** The tools that are usable under this access. */
export async function openToolbox(run: ToolContext): Promise<{ tools: Toolbox; close(): Promise<void> }> {
  const { settings, access } = run;
  const context = { ...run, files: new FilePolicy(run) };
  const table = builtInTools(settings, access);
  const builtIn = Object.values(table).flatMap((make) => (make ? (make(context) ?? []) : []));
  for (const tool of access.worktree ? builtIn : []) {
    if (WRITERS.includes(tool.name)) (tool.forAgents ?? tool).writesTo = access.placement;
    // It would copy the file into the repository.
    if (tool.name === 'publish_artifact') tool.forStepsOnly = true;
  }
  const mcp = await openMcpTools(run, [...Object.keys(table), ...RESERVED_NAMES]);
  return { tools: new Map([...builtIn, ...mcp.tools].map((tool) => [tool.name, tool])), close: mcp.close };
}

/** The built-in tools that `openToolbox` would give. */
export function toolNames(settings: Settings, grants: Grant[], sources: string[] = [], worktree?: string): string[] {
  return Object.entries(builtInTools(settings, { grants, sources, worktree })).flatMap(([name, make]) =>
    make ? name : [],
  );
}

/** Every built-in tool, with its factory if this access allows it. */
function builtInTools(
  { web_search: provider }: Settings,
  { grants, sources, worktree }: Pick<Access, 'grants' | 'sources' | 'worktree'>,
): Record<string, ((context: ToolContext & { files: FilePolicy }) => Tool | undefined) | false | undefined> {
  const hasNoSources = sources.length === 0;
  const mayBrowse = hasNoSources && grants.includes('web');
  return {
    emit_text: emitText,
    match_pattern: matchPattern,
    read_file: readFile,
    list_dir: listDir,
    search_files: searchFiles,
    write_file: writeFile,
    edit_file: worktree !== undefined && editFile,
    move_file: worktree !== undefined && moveFile,
    delete_file: worktree !== undefined && deleteFile,
    show_diff:
      worktree !== undefined && (({ access, settings }) => access.placement && showDiff(access.placement, settings)),
    publish_artifact: publishArtifact,
    memory_save: memorySave,
    memory_search: hasNoSources && memorySearch,
    exec_command: grants.includes('commands') && execCommand,
    web_fetch: (mayBrowse || sources.some(isUrl)) && webFetch,
    web_search: mayBrowse && provider && (() => webSearch(provider)),
  };
}
