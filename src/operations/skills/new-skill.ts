import { join } from 'node:path';
import { createFile } from '../../system/durable.js';
import { InputError } from '../../system/errors.js';
import { safeName } from '../../system/text.js';
import { commandLine, type Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';

/** Writes a small skill that already runs, into the workspace. `next` is the command that runs it. */
export function newSkill(
  workspace: Workspace,
  { name, kind }: { name: string; kind: 'meta' | 'standard' },
): { name: string; file: string; next: string } {
  if (safeName(name) !== name) throw new InputError(`"${name}" cannot be a skill's name. Try ${safeName(name)}.`);
  const file = join(workspace.skills, name, 'SKILL.md');
  if (!createFile(file, `${fillTemplate(`new-${kind}-skill.md`, { name })}\n`)) {
    throw new InputError(`${file}: is there already. Edit it, or choose another name.`);
  }
  return { name, file, next: commandLine(workspace, 'skills', 'run', name, '--input', 'Ada, Grace') };
}
