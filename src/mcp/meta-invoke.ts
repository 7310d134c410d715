import * as z from 'zod';
import { invokeMeta, offeredSkills } from '../operations/skills/invoke-meta.js';
import { Fault, messageOf } from '../system/errors.js';
import { clip, oneLine } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import type { ToolServer } from './tool-server.js';

const SKILLS_SHOWN = 20;

export function addMetaInvoke(tools: ToolServer): void {
  tools.tool('meta_invoke', {
    description: [
      'Run a MetaSkill, which is a fixed workflow, and get its result. The same call again goes on where it was cut off.',
      ...indexOfSkills(tools.workspace),
    ].join('\n'),
    input: {
      skill: z.string(),
      input: z.string().default(''),
      sources: z.array(z.string()).optional().describe('Files or URLs that it may read'),
      answer: z.string().optional().describe("If it asked a question: the user's own reply"),
    },
    async run({ answer, ...args }, { signal, ask, onProgress }) {
      const report = await invokeMeta(tools.workspace, {
        ...args,
        // If the client can ask the user directly, the model's `answer` is ignored.
        ...(ask ? { ask: ({ question }) => ask(question) } : { answer }),
        signal,
        notify: onProgress,
      });
      if (report.status === 'ok') return report.final_text;
      if (report.status !== 'paused')
        throw new Fault('other', report.final_text || (report.error ?? 'It was cut off.'));
      const how = ask
        ? 'Call again to ask them again.'
        : 'Ask them, and repeat this call with their reply as `answer`.';
      return `${report.question}\n\nIt waits for the user. ${how}`;
    },
  });
}

/** Broken settings must not keep the server from starting: `tasks_resume` does without them. */
function indexOfSkills(workspace: Workspace): string[] {
  try {
    const skills = offeredSkills(workspace);
    const shown = skills.slice(0, SKILLS_SHOWN).map((one) => `- ${one.name}: ${clip(oneLine(one.description), 100)}`);
    return skills.length > SKILLS_SHOWN ? [...shown, `- and ${skills.length - SKILLS_SHOWN} more`] : shown;
  } catch (error) {
    return [clip(messageOf(error), 300)];
  }
}
