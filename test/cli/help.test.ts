import { split } from 'shlex';
import { expect, test } from 'vitest';
import { buildProgram } from '../../src/cli/program.js';

const walk = (command) => [command, ...command.commands.flatMap(walk)];
const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());

test.each(walk(buildProgram().program).map(pathOf))('%s --help has an example that parses', async (path) => {
  const { program } = buildProgram();
  const help = [];
  const ran = [];
  for (const command of walk(program)) {
    command.configureOutput({ writeOut: (text) => help.push(text) }).action(() => void ran.push(pathOf(command)));
  }
  await expect(program.parseAsync([...path.split(' ').slice(1), '--help'], { from: 'user' })).rejects.toMatchObject({
    exitCode: 0,
  });
  const [, example = ''] = /\nExample:\n {2}openclaw-tasks (.+?)(?: < \S+)?\n/.exec(help.join('')) ?? [];
  expect(example).not.toBe('');
  await program.parseAsync(split(example), { from: 'user' });
  expect(`${ran[0]} `.slice(0, path.length + 1)).toBe(`${path} `);
});
