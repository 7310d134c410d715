import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { buildProgram } from '../../src/cli/program.js';
import { planJsonSchema } from '../../src/planner/plan-schema.js';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { settingsSchema } from '../../src/workspace/settings.js';
import { commandList, keyList, keysOf, type Schema, withGenerated } from './reference.js';

const keysOfInput = (schema: z.ZodType) => keysOf(z.toJSONSchema(schema, { io: 'input' }) as Schema);

function planKeys(): string {
  const { subtasks, ...plan } = keysOf(planJsonSchema());
  const listed = new Set<string>();
  return [
    '## Keys of a plan',
    keyList({ ...plan, subtasks: { description: subtasks.description } }, listed),
    '## Keys of a subtask',
    keyList(keysOf(subtasks), listed),
  ].join('\n\n');
}

function settingsKeys(): string {
  const keys = keysOfInput(settingsSchema);
  // A preset's keys are explained beside the presets.
  return keyList({ ...keys, agents: { description: keys.agents.description } });
}

test.each([
  ['commands.md', () => commandList(buildProgram().program)],
  ['plan.md', planKeys],
  ['settings.md', settingsKeys],
])('%s is what the code gives (`npm run docs` writes it)', async (name, generate) => {
  const page = join(PACKAGE_ROOT, 'docs/reference', name);
  await expect(withGenerated(readFileSync(page, 'utf8'), generate())).toMatchFileSnapshot(page);
});

test('plan.schema.json is what the code gives (`npm run docs` writes it)', async () => {
  await expect(`${JSON.stringify(planJsonSchema(), null, 2)}\n`).toMatchFileSnapshot('../../docs/plan.schema.json');
});

test('a key needs a description, or a mention in the one above it', () => {
  const size = z.object({ width: z.number(), height: z.number() });
  const listOf = (description: string) => keyList(keysOfInput(z.object({ size: size.describe(description) })));
  expect(listOf('A `width` and a `height`.')).toBe('- `size`: A `width` and a `height`.');
  expect(() => listOf('A `width`.')).toThrow('The key height has no description');
});
