#!/usr/bin/env node
import { t } from '../system/language.js';
import { EXIT, printError } from './action.js';
import { runCommandLine } from './program.js';

/** Node exits 0 when it has nothing left to wait for, as after Ctrl-D at a prompt, which never answers. */
function onUnfinished(): void {
  printError(t`The input ended before the command had finished.`, process.argv.includes('--json'));
  process.exitCode = EXIT.failed;
}

process.once('beforeExit', onUnfinished);
void runCommandLine(process.argv).then((status) => {
  process.off('beforeExit', onUnfinished);
  process.exitCode = status;
});
