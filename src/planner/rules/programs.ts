import { basename } from 'node:path';
import { commandsIn } from '../../board/subtask.js';
import { t } from '../../system/language.js';
import { hasTags, type Texts } from './templates.js';

// A finding may be a program's argument. It may not be the program, its script or one of its options.

const INTERPRETER = /^(node|python[\d.]*|(ba|da|z|k|fi)?sh|ruby|perl|php|deno|bun|tsx|pwsh)$/;
/** They run the program that follows their own options. */
const WRAPPER = /^(env|sudo|xargs|nice|nohup|exec|timeout|time|stdbuf|setsid|npx)$/;
/** Their arguments are a language of their own. */
const READS_CODE = /^(ssh|[gmn]?awk|sed|eval|watch|sqlite3|psql|mysql)$/;
const BEFORE_CODE = /^(-[a-z]*[ce]|-[a-z]*c[euxvl]+|-p|--(eval|command|print))$/i;
const HOLDS_CODE = /^--(eval|command|print)=/;
const INTERPRETER_SETTING = /^([-+][a-z]*o|-[OrWX]|--(require|import|loader))$/;
const WRAPPER_SETTING = /^(-[CIgknpsu]|--(user|signal|package))$/;
const PLAIN = /^[\p{L}\p{N}_.@/+:,=-]*$/u;

export const commandsOf = ({ command, acceptance }: Texts): string[][] => [
  ...(command ? [command] : []),
  ...commandsIn(acceptance),
];

/** The last word that says what runs: the program, or an interpreter's script. */
function scriptIndex(argv: string[], start = 0): number {
  const program = basename(argv[start] ?? '');
  const isWrapper = WRAPPER.test(program);
  if (!isWrapper && !INTERPRETER.test(program)) return start;
  const [own, setting] = isWrapper
    ? [/^(-|\w+=|[\d.]+[smhd]?$)/, WRAPPER_SETTING]
    : [/^([-+]|(run|eval)$)/, INTERPRETER_SETTING];
  const next = argv.findIndex(
    (word, at) => at > start && (HOLDS_CODE.test(word) || !(own.test(word) || setting.test(argv[at - 1] ?? ''))),
  );
  if (next < 0) return argv.length;
  return isWrapper ? scriptIndex(argv, next) : next;
}

export function isCode(argv: string[], index: number): boolean {
  const before = argv.slice(0, index);
  const isAfter = (program: RegExp): boolean => before.some((word) => program.test(basename(word)));
  const flags = index === scriptIndex(argv) ? before : before.slice(-1);
  const isInline = HOLDS_CODE.test(argv[index] ?? '') || flags.some((flag) => BEFORE_CODE.test(flag));
  return isAfter(READS_CODE) || (isInline && (isAfter(INTERPRETER) || isAfter(/^npx$/)));
}

/** For a template, when the plan is made. */
export function commandProblem(argv: string[]): string | undefined {
  const script = scriptIndex(argv);
  const chosen = argv.find(
    (word, index) =>
      (index <= script && (isCode(argv, index) ? /^\s*\{[{%]/.test(word.replace(HOLDS_CODE, '')) : hasTags(word))) ||
      /^--?\{[{%]/.test(word),
  );
  return (
    chosen &&
    t`"${chosen}" would let a finding choose a program, a script or an option. Pass it as an argument to a fixed one.`
  );
}

/** Why these values cannot go into the template's command, which they made into `filled`. */
export function unsafeIn(template: string[], filled: string[], values: string[]): string | undefined {
  for (const [index, word] of template.entries()) {
    if (!hasTags(word)) continue;
    const made = filled[index] ?? '';
    const inCode = isCode(template, index) ? values.filter((value) => made.includes(value)) : [];
    if ((made.startsWith('-') && !word.startsWith('-')) || inCode.some((value) => value.startsWith('-')))
      return t`would be taken for an option`;
    // A filter may have changed a value, so the marks that are new in the word are counted too.
    const marksIn = (text: string): number => [...text].filter((mark) => !PLAIN.test(mark)).length;
    const hasNewMarks = isCode(template, index) && marksIn(made) > marksIn(word.replace(/\{\{.*?\}\}|\{%.*?%\}/gs, ''));
    if (hasNewMarks || inCode.some((value) => !PLAIN.test(value))) return t`would be run as part of a script`;
    if (made.includes('\0')) return t`holds a character that no argument can`;
  }
  return undefined;
}
