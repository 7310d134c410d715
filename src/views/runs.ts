import { join, relative } from 'node:path';
import type { Progress } from '../board/progress.js';
import type { State } from '../board/state.js';
import type { JournalEntry } from '../journal/journal.js';
import type { JournalRecord } from '../journal/records.js';
import { describePlaces } from '../sources/place.js';
import { t, withLanguage } from '../system/language.js';
import { PACKAGE_ROOT } from '../system/package-root.js';
import { namesIn } from '../system/read.js';
import { isWithin } from '../system/real-paths.js';
import { clip, type Language } from '../system/text.js';
import { type Form, formOf } from './form.js';

/** One run of a subtask's skill, or a source that failed before it had one. */
export interface RunSummary {
  id: string;
  /** Its source or, where the journal names none, the checkpoint that it began at. */
  label: string;
  /** What it reads, as it is shown. Absent with no source, and in the first release's journals. */
  source?: string;
  /** The path or address behind `source`, and where its part starts. */
  reads?: { location: string; offset?: number };
  /** By step, what was wrong with the latest answer to its form. */
  refusals?: Map<string, string[]>;
  isLaterPart?: boolean;
  /** `running` holds only for as long as `hop` does. */
  state: State;
  /** The latest hop that worked on it. */
  hop: number;
  problem?: string;
  isGap?: boolean;
  /** It is more than one agent, so its steps are worth showing. */
  hasSteps?: boolean;
  /** Its skill comes with the program, so which steps it leaves out is no news. */
  isBundled?: boolean;
  /** The steps that have not been seen to begin or to end. */
  unseen?: Set<string>;
  /** The bytes of the journal that hold all of its records. */
  from: number;
  to: number;
}

/** What follows a source's name, for a later part of it. */
export function partFrom(offset: number | undefined, language: Language = 'en'): string {
  if (!offset) return '';
  return language === 'zh' ? `，从第 ${offset} 个字符起` : `, from character ${offset}`;
}

function withRows(name: string, { sheet, first, last }: NonNullable<JournalRecord<'run_started'>['rows']>): string {
  const rows = t`row${first === last ? '' : 's'} ${first === last ? first : `${first}–${last}`}`;
  return t`${sheet === undefined ? name : t`${name}, ${describePlaces([{ sheet }])}`}, ${rows}`;
}

let bundled: Set<string> | undefined;

const unreadableId = (source: string): string => JSON.stringify([source]);

/** A subtask's runs. Their records interleave, so each is found by its id, in the same time however many there are. */
export class Runs {
  /** The last to begin. */
  latest: RunSummary | undefined;
  private readonly byId = new Map<string, RunSummary>();
  private readonly questions = new Map<RunSummary, { text: string; form?: Form }>();
  private readonly gaps = new Set<RunSummary>();

  /** Sources in `folder` are shown by their path from it. */
  constructor(
    private readonly progress: Progress,
    private readonly folder?: string,
    private readonly language: Language = 'en',
  ) {}

  get(id: string | undefined): RunSummary | undefined {
    return id === undefined ? undefined : this.byId.get(id);
  }

  /** In the order in which they began. */
  all(): RunSummary[] {
    return [...this.byId.values()];
  }

  stateOf({ state, hop }: RunSummary): State {
    return state === 'running' && !(this.progress.open && hop === this.progress.hop) ? 'waiting' : state;
  }

  /** Several runs may have a question open, and `shown` holds the one that the person is asked. */
  formOf(shown: string): Form | undefined {
    const asked = [...this.questions.values()].filter(({ text }) => shown.includes(text));
    return asked.sort((a, b) => a.text.length - b.text.length).at(-1)?.form;
  }

  /** Gives the run that the record belongs to. */
  add(record: JournalRecord, place: Pick<JournalEntry, 'from' | 'to'>): RunSummary | undefined {
    if (record.type === 'retried' && !record.is_automatic) this.reopenGaps();
    if (record.type === 'source_recovered') this.byId.delete(unreadableId(record.source));
    if (record.type === 'unit_failed') return this.fail(record, place);
    const run = record.type === 'run_started' ? this.start(record, place) : this.get(record.run);
    if (!run || record.type === 'unit_waiting') return run;
    run.to = place.to;
    if (record.type === 'step_asked') run.refusals = new Map(run.refusals).set(record.step, record.problems);
    if (record.type === 'step_finished') run.unseen?.delete(record.step);
    if (record.type === 'run_finished' || record.type === 'unit_done') this.move(run, 'done');
    else if (record.type === 'run_failed') this.move(run, 'blocked', record.error.message);
    else if (record.type === 'run_paused') {
      this.move(run, 'need_user');
      this.questions.set(run, { text: record.question, form: formOf(record.form, run.refusals?.get(record.step)) });
    }
    // An agent's `return_tag` call is journalled after the `unit_done` that it caused.
    else if (run.state !== 'done') this.move(run, 'running');
    return run;
  }

  /** Gives the steps that are seen for the first time. */
  addActivity({ steps, text }: JournalRecord<'activity'>): { run: RunSummary; step: string }[] {
    // The first release ran one run at a time, and named the steps only in the text.
    const named = steps ?? text.split(', ').map((label) => [this.latest?.id, label.replace(/:.*/, '')] as const);
    return named.flatMap(([id, step]) => {
      const run = this.get(id);
      if (!run || run.state === 'done' || !step) return [];
      this.move(run, 'running');
      return run.unseen?.delete(step) && run.hasSteps ? { run, step } : [];
    });
  }

  private start(
    record: JournalRecord<'run_started'>,
    place: Pick<JournalEntry, 'from' | 'to'>,
  ): RunSummary | undefined {
    if (record.run === undefined) return undefined;
    const { plan, source, offset, rows, skill } = record;
    const { language } = this;
    const withPart = (name: string): string =>
      rows ? withLanguage(language, () => withRows(name, rows)) : name + partFrom(offset, language);
    bundled ??= new Set(namesIn(join(PACKAGE_ROOT, 'skills')));
    this.latest = Object.assign(this.open(record.run, source && withPart(this.shorten(source)), place), {
      state: 'running',
      reads: source ? { location: source, offset } : undefined,
      isLaterPart: Boolean(offset),
      hasSteps: plan.length > 1 || plan[0]?.[1] !== 'agent',
      isBundled: bundled.has(skill),
      unseen: new Set(plan.map(([step]) => step)),
    } satisfies Partial<RunSummary>);
    return this.latest;
  }

  private fail(record: JournalRecord<'unit_failed'>, place: Pick<JournalEntry, 'from' | 'to'>): RunSummary {
    const run = this.open(record.run_id ?? unreadableId(record.source), undefined, place);
    run.label = run.source ??= this.shorten(record.source);
    run.reads ??= { location: record.source };
    this.move(run, 'blocked', record.reason);
    run.isGap = record.is_final;
    if (run.isGap) this.gaps.add(run);
    return run;
  }

  private open(id: string, source: string | undefined, { from, to }: Pick<JournalEntry, 'from' | 'to'>): RunSummary {
    const { checkpoint, hop } = this.progress;
    const label = source || clip(checkpoint?.next ?? '', 200);
    const run = this.byId.get(id) ?? { id, label, source, state: 'running', hop, from, to };
    this.byId.set(id, run);
    return run;
  }

  private move(run: RunSummary, state: State, problem?: string): void {
    Object.assign(run, { state, hop: this.progress.hop, problem: problem && clip(problem, 200), isGap: false });
    if (state === 'done') run.unseen = undefined;
    this.questions.delete(run);
  }

  private reopenGaps(): void {
    for (const run of this.gaps) run.isGap = false;
    this.gaps.clear();
  }

  private shorten(source: string): string {
    const { folder } = this;
    return folder && isWithin(folder, source) ? relative(folder, source) || source : source;
  }
}
