import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { catalogFor } from '../../src/subagent/launch/warm-catalog.js';
import { workspaceAt } from '../../src/workspace/paths.js';
import { loadSettings } from '../../src/workspace/settings.js';
import { sandbox } from '../support/sandbox.js';

const skill = (name, body) => `---\nname: ${name}\ndescription: A skill\n---\n${body}\n`;

test('a later hop in the same process sees a skill that was edited, added or removed', () => {
  const box = sandbox({ 'workspace/skills/first/SKILL.md': skill('first', 'Be brief.') });
  const workspace = workspaceAt(box.path('workspace'));
  const get = (name) => catalogFor(workspace, loadSettings(workspace, {})).get(name);
  const parsed = get('first');
  expect(get('first')).toBe(parsed);

  box.write('workspace/skills/first/SKILL.md', skill('first', 'Be thorough.'));
  expect(get('first').body).toBe('Be thorough.');

  expect(() => get('second')).toThrow('There is no skill named second');
  box.write('workspace/skills/second/SKILL.md', skill('second', 'Be kind.'));
  expect(get('second').body).toBe('Be kind.');

  rmSync(box.path('workspace/skills/first'), { recursive: true });
  expect(() => get('first')).toThrow('There is no skill named first');
});
