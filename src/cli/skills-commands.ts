import type { Command } from 'commander';

export function addSkillsCommands(program: Command): void {
  program.command('skills').description('list, check and run skills');
}
