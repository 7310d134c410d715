import { basename } from 'node:path';
import { commandsIn } from '../../board/subtask.js';
import { hasTags, type Texts } from './templates.js';

// A finding may be a program's argument. It may not be the program, its script or one of its options.

const INTERPRETER =
  /^(node|python[\d.]*|(ba|da|z|k|fi)?sh|ruby|perl|php|deno|bun|tsx|npx|pwsh|env|sudo|xargs|nice|nohup|exec)$/;
/** Their arguments are a language of their own. */
const READS_CODE = /^(ssh|[gmn]?awk|sed|eval|watch|sqlite3|psql|mysql)$/;
const BEFORE_CODE = /^(-[a-z]*[ce]|--(eval|command|print))$/i;
const PLAIN = /^[\p{L}\p{N}_.@/+:,=-]*$/u;

export const commandsOf = ({ command, acceptance }: Texts): string[][] => [
  ...(command ? [command] : []),
  ...commandsIn(acceptance),
];

function isCode(argv: string[], index: number): boolean {
  const programs = argv.slice(0, index).map((word) => basename(word));
  const flag = argv[index - 1] ?? '';
  const isInterpreted = programs.some((program) => INTERPRETER.test(program));
  return (
    programs.some((program) => READS_CODE.test(program)) || (isInterpreted && (BEFORE_CODE.test(flag) || flag === '-p'))
  );
}

/** For a template, when the plan is made. */
export function commandProblem(argv: string[]): string | undefined {
  const script = INTERPRETER.test(basename(argv[0] ?? ''))
    ? argv.findIndex((word, index) => index > 0 && !word.startsWith('-'))
    : 0;
  const chosen = argv.find(
    (word, index) =>
      (index === 0 && hasTags(word)) ||
      (index === script && (isCode(argv, index) ? /^\s*\{[{%]/.test(word) : hasTags(word))) ||
      /^--?\{[{%]/.test(word),
  );
  return (
    chosen &&
    `"${chosen}" would let a finding choose a program, a script or an option. Pass it as an argument to a fixed one.`
  );
}

/** Why these values cannot go into the template's command, which they made into `filled`. */
export function unsafeIn(template: string[], filled: string[], values: string[]): string | undefined {
  for (const [index, word] of template.entries()) {
    if (!hasTags(word)) continue;
    const made = filled[index] ?? '';
    const inCode = isCode(template, index) ? values.filter((value) => made.includes(value)) : [];
    if ((made.startsWith('-') && !word.startsWith('-')) || inCode.some((value) => value.startsWith('-')))
      return 'would be taken for an option';
    // A filter may have changed a value, so the marks that are new in the word are counted too.
    const marksIn = (text: string): number => [...text].filter((mark) => !PLAIN.test(mark)).length;
    const hasNewMarks = isCode(template, index) && marksIn(made) > marksIn(word.replace(/\{\{.*?\}\}|\{%.*?%\}/gs, ''));
    if (hasNewMarks || inCode.some((value) => !PLAIN.test(value))) return 'would be run as part of a script';
    if (made.includes('\0')) return 'holds a character that no argument can';
  }
  return undefined;
}
