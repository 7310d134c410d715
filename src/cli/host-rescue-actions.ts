import { parseHookInput, sessionStartOutput } from '../hosts/claude-hook.js';
import type { SubtaskGrant } from '../journal/grants.js';
import { afterCompaction, beforeCompaction } from '../operations/hosts/compaction.js';
import { type RescueRequest, rescue as rescueWork, subtaskOfRescue } from '../operations/hosts/rescue.js';
import { messageOf } from '../system/errors.js';
import { commandLine, PROGRAM } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import { EXIT, type Invocation, notify, type Output } from './action.js';
import { type CodeFlags, codeRequestFrom } from './code-flags.js';
import { readStdin } from './stdin.js';

interface RescueFlags extends CodeFlags, Pick<RescueRequest, 'goal' | 'next' | 'transcript' | 'verbatim' | 'agent'> {
  note?: string[];
  source?: string[];
  grant?: SubtaskGrant[];
}

export async function rescue({ workspace, args: [name = ''], options }: Invocation<RescueFlags>): Promise<Output> {
  const { project, isResumed } = await rescueWork(workspace, {
    ...options,
    ...codeRequestFrom(options),
    name,
    notes: options.note,
    sources: options.source,
    grants: options.grant,
    results: await readStdin(),
    onNotice: notify,
  });
  const { id, name: subtask, sessionKey, files } = subtaskOfRescue(workspace, project);
  const { intent, complexity } = project;
  const subtasks = [{ id, name: subtask, session_key: sessionKey, files, depends_on: [] }];
  return {
    json: { project: project.name, intent, complexity, resumed: isResumed, subtasks },
    text: fillTemplate(`${project.language}/rescued.md`, {
      project: project.name,
      isResumed,
      files: Object.values(files),
      spawn: commandLine(workspace, 'tasks', 'spawn', project.name),
      resume: commandLine(workspace, 'tasks', 'resume', project.name),
    }),
  };
}

export async function claudeHook({ workspace }: Invocation<object>): Promise<Output> {
  try {
    const input = parseHookInput(await readStdin());
    if (input.hook_event_name === 'PreCompact') {
      return { json: { project: (await beforeCompaction(workspace, input)).name }, text: '' };
    }
    const json = sessionStartOutput(afterCompaction(workspace, input));
    return { json, text: JSON.stringify(json) };
  } catch (error) {
    notify(`${PROGRAM}: ${messageOf(error)}`);
    // Not exit status 2, which would make Claude Code cancel the compaction.
    return { json: { error: messageOf(error) }, text: '', exit: EXIT.failed };
  }
}
