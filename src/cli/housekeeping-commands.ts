import type { Command } from 'commander';

export function addHousekeepingCommands(_program: Command, _tasks: Command): void {}
