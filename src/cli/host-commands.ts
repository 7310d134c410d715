import type { Command } from 'commander';

export function addHostCommands(_program: Command, _tasks: Command): void {}
