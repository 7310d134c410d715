import { stripVTControlCharacters } from 'node:util';
import { digestOf } from '../system/digest.js';
import { without } from './flags/changed-file.js';

const LONGEST_NAME = 200;

/** How test runners, compilers and linters name one failure. The first group is the name. */
const NAMED = [
  // TAP
  /^not ok(?: \d+)?(?: -)? (?!.*# (?:TODO|SKIP))(.+)/i,
  // node:test, ava, jest, vitest, xo
  /^[✖✗✘✕×●] +(?!failing tests:|\d+ problems?\b|Console$)(?:\[fail\]: )?(.+)/,
  // mocha
  /^\d+\) (.+)/,
  // pytest
  /^(?:FAILED|ERROR) (\S+\.py\S*)/,
  // unittest, go, jest, vitest
  /^(?:--- )?(?:FAIL|ERROR)(?::|(?<=FAIL)\s)\s*(.+)/,
  // cargo, gradle
  /^(?:test )?(\S+(?= \.\.\.)|.+ > .+?)(?: \.\.\.)? FAILED$/,
  // maven
  /^\[ERROR\] (\S+) .*<<< (?:FAILURE|ERROR)!/,
  // rspec, dotnet
  /^rspec \S+ # (.+)/,
  /^Failed (\S+) \[/,
  // tsc, gcc, mypy, eslint, ruff, flake8
  /^(\S+(?:\(\d+,\d+\)|(?::\d+){1,2})(?::| -) (?:error\b|[A-Z]+\d{3}).*)/,
  /^\d+:\d+ +(error .+)/,
];

/** How a runner says that it lacks the script, target, file, module or option that it was given. */
const LACKS =
  /\b(missing script|script not found|command "\S+" not found|could(n't| not) find|cannot find (main )?(module|package)|no module named|can't open file|no such (file or directory|command)|no rule to make target|no tests? (files )?(found|ran)|(unknown|unrecognized|bad) (option|argument|command|flag))/i;
/** What pytest and go print when they run no test. Some of it looks like a failure's name. */
const STOPS =
  /\bInterrupted: \d+ errors? during collection|^ERROR: (usage|(file or directory )?not found):|^stat .*: directory not found/;

/** What differs between two runs of the same code, or after an edit higher up in a file. */
const VARYING =
  /\b\d{4}-\d\d-\d\d[T ][\d:._]+Z?|\(?\b\d+(?:\.\d+)? ?m?s\b\)?|duration(?:_ms)?:? +[\d.]+|\(\d+,\d+\)|(?:\b\d+)?(?::\d+)+|0x[\da-f]+/gi;

/** What a failed command says is wrong, in a form that can be compared with another run's. */
export interface Failures {
  names: string[];
  /** Of all that it printed, for a program whose failures have no names that we know. */
  digest: string;
}

export function namesFailure(line: string): boolean {
  const start = line.trim().slice(0, 5 * LONGEST_NAME);
  return NAMED.some((pattern) => pattern.test(start));
}

/** `folder` is where it ran, which differs from one worktree to the next. */
export function failuresIn(output: string, folder: string): Failures {
  const lines = stripVTControlCharacters(output)
    .replaceAll(folder, '.')
    .split(/[\r\n]+/)
    .map((line) => line.trim().slice(0, 5 * LONGEST_NAME));
  const steady = (text: string): string => text.replace(VARYING, '').replace(/\s+/g, ' ').trim();
  const names = lines.flatMap((line) => {
    const name = NAMED.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
    return name ? steady(name).slice(0, LONGEST_NAME) : [];
  });
  return { names, digest: digestOf(lines.map(steady).join('\n')) };
}

/** The line by which a failed command shows that it never came to its tests. */
export function whyNoTestRan(output: string, { names }: Failures): string | undefined {
  return stripVTControlCharacters(output)
    .split('\n')
    .find((line) => STOPS.test(line) || (names.length === 0 && LACKS.test(line)));
}

/** The failures that are not among the earlier ones. Two tests may share a name, so each earlier one excuses one. */
export function newFailures(now: Failures, before: Failures): string[] {
  return [...new Set(without(now.names, before.names))];
}

/** A run that names no failure, where the earlier one named some, has broken before it reached them. */
export function failsAsBefore(now: Failures, before: Failures): boolean {
  return now.names.length > 0 ? newFailures(now, before).length === 0 : now.digest === before.digest;
}
