import * as z from 'zod';
import { parseJson } from '../system/documents.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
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

/** The records that a subtask wants. For each field, it has the key under which its quotation goes. */
const formSchema = z.object({ fields: z.record(z.string(), z.string()), many: z.boolean() });
type Form = z.infer<typeof formSchema>;

const matchPatternArguments = z.object({
  pattern: z.string().min(1),
  text: z.string(),
  form: z.preprocess((json) => (typeof json === 'string' ? parseJson(json) : json), formSchema.nullish()),
});

export function matchPattern(): Tool {
  return defineTool({
    name: 'match_pattern',
    description: 'List the matches of a regular expression as items, or as records of its named groups.',
    forStepsOnly: true,
    schema: matchPatternArguments,
    run({ pattern, text, form }) {
      const expression = compilePattern(pattern);
      if (form) {
        const match = (): object[] => recordsOf(expression, text, form);
        return JSON.stringify(withinTimeLimit({ pattern, text, match }));
      }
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

/** A record for each match or, where one is wanted, a record with each group's first match. */
function recordsOf(expression: RegExp, text: string, { fields, many }: Form): object[] {
  // An empty alternative matches, and a match names every group.
  const groups = new RegExp(`|${expression.source}`, expression.flags).exec('')?.groups ?? {};
  const lacking = Object.keys(fields).find((name) => !(name in groups));
  if (lacking)
    throw new Fault('permanent', t`The pattern has no group for the field ${lacking}. Add one: (?<${lacking}>…)`);
  const recordOf = (matches: RegExpMatchArray[]): object =>
    Object.fromEntries(
      Object.entries(fields).flatMap(([name, quoteKey]) => {
        const match = matches.find((one) => one.groups?.[name] !== undefined);
        return [[name, match?.groups?.[name] ?? null], ...(match ? [[quoteKey, match[0]]] : [])];
      }),
    );
  const matches = [...text.matchAll(expression)];
  return many ? matches.map((match) => recordOf([match])) : [recordOf(matches)];
}
