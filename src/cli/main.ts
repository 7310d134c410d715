#!/usr/bin/env node
import { runCommandLine } from './program.js';

void runCommandLine(process.argv).then((status) => {
  process.exitCode = status;
});
