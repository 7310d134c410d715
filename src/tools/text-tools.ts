import * as z from 'zod';
import { oneLine } from '../system/text.js';
import { compilePattern, withinTimeLimit } from './pattern.js';
import { defineTool, type Tool } from './tool.js';

const emitTextArguments = z.object({ text: z.string() });

export function emitText(): Tool {
  return defineTool({
    name: 'emit_text',
    description: 'Return the text as it is.',
    forStepsOnly: true,
    schema: emitTextArguments,
    run: ({ text }) => text,
  });
}

const matchPatternArguments = z.object({ pattern: z.string().min(1), text: z.string() });

export function matchPattern(): Tool {
  return defineTool({
    name: 'match_pattern',
    description: 'List the matches of a regular expression as items.',
    forStepsOnly: true,
    schema: matchPatternArguments,
    run({ pattern, text }) {
      const expression = compilePattern(pattern);
      const match = (): string[] => Array.from(text.matchAll(expression), itemOf);
      return withinTimeLimit({ pattern, text, match }).filter(Boolean).join('\n');
    },
  });
}

function itemOf(match: RegExpMatchArray): string {
  const { groups = {} } = match;
  const name = oneLine(('name' in groups ? groups.name : match[match.length > 1 ? 1 : 0]) ?? '');
  const note = oneLine(groups.note ?? '');
  return name && `- ${name}${note && `: ${note}`}`;
}
