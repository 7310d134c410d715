import { PROGRAM } from '../workspace/paths.js';

const IN_THE_PLAN = 'Save it as UTF-8, or give its `encoding` in the plan.';

/** Journals hold this advice as it was written, so it can be changed only when it is shown. */
const REWORDINGS: [forTerminal: string | RegExp, forPage: string][] = [
  [
    `Run \`${PROGRAM} init\`, or set OPENCLAW_MODEL with OPENAI_BASE_URL, OPENAI_API_KEY or both.`,
    `Run \`${PROGRAM} init\` in a terminal, or start the board again from a shell that has OPENCLAW_MODEL and its key.`,
  ],
  ['Name its encoding, as with --encoding gbk or --encoding windows-1252, or save it as UTF-8.', IN_THE_PLAN],
  ['Name its encoding, as with --encoding gbk.', 'Give its `encoding` in the plan.'],
  ['give --encoding utf-16le.', 'give it `encoding: utf-16le` in the plan.'],
  ['--source, or `sources` in a plan.', '`sources` in its plan.'],
  ['It runs in a spawn without --sample.', 'It runs with the rest.'],
  [/^--budget: /g, 'The new total: '],
  ['Give a higher total with --budget, as', 'Give a higher total, as'],
  [/To finish, spawn with --budget (\S+)/g, 'It will stop there, and ask for a new total, such as $1'],
  [' To call the model anyway, add --synthesis.', ''],
  [' To overwrite it, add --force.', ''],
  ['Name another file with --out.', `Run \`${PROGRAM} tasks aggregate --out FILE\` in a terminal.`],
  [' Give it after the id, in quotes.', ''],
  ['To do it again, use `tasks redo`.', 'To do it again, choose Redo.'],
  ['Reopen it with `tasks retry` first.', 'Reopen it first.'],
];

/** A message, with its advice of flags and arguments put in terms of what a person at the page can do. */
export function forPage(message: string): string {
  return REWORDINGS.reduce((text, [forTerminal, words]) => text.replaceAll(forTerminal, words), message);
}
