import { Cron } from 'croner';
import { split } from 'shlex';
import { digestOf } from '../system/digest.js';
import { InputError, messageOf } from '../system/errors.js';
import { LANGUAGES, type Language } from '../system/text.js';
import { CLI_FILE, PROGRAM, shellWords } from '../workspace/paths.js';

const RUNS_SAMPLED = 60;
const MARK = new RegExp(`^\\s*[^#\\s].* # ${PROGRAM}:([0-9a-f]{8})\\s*$`);
/** Cron gives a job almost no environment, and these say where the sessions and the trash are. */
const CARRIED = ['OPENCLAW_HOME', 'OPENCLAW_STATE_DIR', 'OPENCLAW_PROFILE', 'XDG_DATA_HOME'];

export interface Schedule {
  cron: string;
  tz: string;
  workspace: string;
  dir?: string;
  /** The report's language. */
  language?: Language;
  /** When it was added. Nothing is due before that. */
  since: string;
}

/** One id for each workspace and store, so that adding a job again replaces it. */
export function idOf({ workspace, dir }: Pick<Schedule, 'workspace' | 'dir'>): string {
  return digestOf(JSON.stringify([workspace, dir])).slice(0, 8);
}

/** The first run after a time. It also checks the schedule. */
export function nextRun(schedule: Pick<Schedule, 'cron' | 'tz'>, after = new Date()): Date {
  return runsOf(schedule, after, 1)[0] as Date;
}

/**
 * Most crons know only the machine's zone, which may change. So the entry fires every hour, at the right minute, and
 * `cron tick` works out in the schedule's own zone whether a run is due. A run missed in sleep is made up that way too.
 */
export function crontabLine(schedule: Schedule): string {
  const { workspace, cron, tz, since, dir, language } = schedule;
  const { env } = process;
  const minutes = new Set(runsOf(schedule, new Date(since), RUNS_SAMPLED).map((run) => run.getMinutes()));
  const words = [
    ...['env', ...CARRIED.flatMap((name) => (env[name] ? `${name}=${env[name]}` : []))],
    ...[process.execPath, CLI_FILE, '--workspace', workspace, 'cron', 'tick'],
    ...['--cron', cron, '--tz', tz, '--since', since, ...(dir ? ['--dir', dir] : [])],
    ...(language ? ['--language', language] : []),
  ];
  // Crons differ in what they make of an escaped percent sign inside quotes.
  const awkward = words.find((word) => /[%\\\p{Cc}]/u.test(word));
  if (awkward) throw new InputError(`${awkward}: cron cannot take %, \\ or a line break. Use a path without one.`);
  const when = [...minutes].sort((a, b) => a - b).join(',');
  return `${when} * * * * ${shellWords(words)} >/dev/null # ${PROGRAM}:${idOf(schedule)}`;
}

/** Undefined for a line that is not ours, or that has been commented out. */
export function idOfLine(line: string): string | undefined {
  return MARK.exec(line)?.[1];
}

/** Empty if an edit has left a quote open. The job is then listed as unreadable. */
function wordsOf(line: string): string[] {
  try {
    return split(line);
  } catch {
    return [];
  }
}

export function scheduleOfLine(line: string): Schedule {
  const words = wordsOf(line);
  const flag = (name: string): string | undefined =>
    words.includes(`--${name}`) ? words[words.indexOf(`--${name}`) + 1] : undefined;
  const [cron = '', tz = '', workspace = '', since = ''] = ['cron', 'tz', 'workspace', 'since'].map(flag);
  return {
    cron,
    tz,
    workspace,
    since,
    dir: flag('dir'),
    language: LANGUAGES.find((known) => known === flag('language')),
  };
}

function runsOf({ cron, tz }: Pick<Schedule, 'cron' | 'tz'>, after: Date, count: number): Date[] {
  try {
    new Intl.DateTimeFormat('en', { timeZone: tz });
  } catch {
    throw new InputError(`--tz: "${tz}" is not a time zone. Give one such as Asia/Shanghai or Europe/Berlin.`);
  }
  try {
    if (cron.trim().split(/\s+/).length !== 5) throw new Error('it does not have five fields');
    const runs = new Cron(cron, { timezone: tz }).nextRuns(count, after);
    if (runs.length === 0) throw new Error('that time never comes');
    return runs;
  } catch (error) {
    throw new InputError(`--cron: cannot use "${cron}": ${messageOf(error)}. Write it as in "30 3 * * *".`);
  }
}
