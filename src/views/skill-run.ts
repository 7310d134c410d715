import { journalOf } from '../board/events.js';
import type { State } from '../board/state.js';
import type { Subtask } from '../board/subtask.js';
import { RunState, type StepResult } from '../engine/run-state.js';
import type { JournalRecord } from '../journal/records.js';
import { loadCatalog } from '../skills/catalog.js';
import { type PlannedStep, waitsFor } from '../skills/plan.js';
import { InputError } from '../system/errors.js';
import { clip, type Language } from '../system/text.js';
import { loadSettings } from '../workspace/settings.js';
import type { LiveSubtask } from './live-subtask.js';
import { forPage } from './page-advice.js';
import type { RunSummary } from './runs.js';

/** The limit on output for all steps together. */
const OUTPUT_CHARACTERS = 200_000;
const LONGEST_OUTPUT = 20_000;
const CHILDREN_SHOWN = 100;

export interface ShownStep {
  id: string;
  kind: string;
  state: State;
  after: string[];
  /** The fan-out that it is a child of. */
  parent?: string;
  ms?: number;
  error?: string;
  output?: string;
  /** The length of the output before clipping. */
  characters: number;
}

export interface SkillRun {
  steps: ShownStep[];
  /** The skill is not as it was when it ran, so the arrows may be off. */
  isEdited: boolean;
}

/** A step that the engine calls `blocked` lies on a route that was not taken. */
const STATES: Record<StepResult['status'], State> = {
  completed: 'done',
  failed: 'blocked',
  paused: 'need_user',
  cancelled: 'waiting',
  skipped: 'closed',
  blocked: 'closed',
};

/** One run of a subtask's skill, step by step. Before any run, the steps that it will take. */
export function skillRun(
  { subtask, view, history: { runs } }: LiveSubtask,
  runId?: string,
  language: Language = 'en',
): SkillRun {
  const chosen = runId === undefined ? runs.latest : runs.get(runId);
  const run = RunState.of(chosen ? recordsOf(chosen, subtask) : []);
  const skill = installedSkill(subtask);
  const defined = new Map(skill?.steps.map((step) => [step.id, step]));
  const plan = run.start?.plan ?? skill?.steps.map(({ id, kind }) => [id, kind] as const) ?? [];
  const isGoing = view.state === 'running' && chosen !== undefined && runs.stateOf(chosen) === 'running';
  const isReady = (step: PlannedStep): boolean =>
    step.substituteFor === undefined
      ? waitsFor(step).every((id) => run.settled.has(id))
      : run.of(step.substituteFor).failure !== undefined;

  const results = new Map(run.results().map((result) => [result.step_id, result]));
  const room = Math.min(LONGEST_OUTPUT, Math.max(200, OUTPUT_CHARACTERS / results.size));
  const show = (id: string, kind: string, parent?: string): ShownStep => {
    const [step, result, output] = [defined.get(id), results.get(id), run.outputs[id]];
    const isRunning = isGoing && step && !run.settled.has(id) && isReady(step);
    return {
      id,
      kind,
      state: isRunning ? 'running' : result ? STATES[result.status] : 'waiting',
      after: step ? [...new Set(waitsFor(step))] : [],
      parent,
      ms: result?.elapsed_ms,
      error: result?.error && clip(forPage(result.error, language), room),
      output: output && clip(output, room),
      characters: output?.length ?? 0,
    };
  };
  const childrenOf = (id: string): ShownStep[] =>
    Array.from({ length: CHILDREN_SHOWN }, (_, index) => results.get(`${id}_${index}`)).flatMap((child) =>
      child ? show(child.step_id, child.kind, id) : [],
    );
  return {
    steps: plan.flatMap(([id, kind]) => [show(id, kind), ...(kind === 'fan_out' ? childrenOf(id) : [])]),
    isEdited: run.start !== undefined && run.start.digest !== skill?.digest,
  };
}

/** Outputs are too large to hold for every run, so they are read when someone looks. */
function* recordsOf({ id, from, to }: RunSummary, subtask: Subtask): Generator<JournalRecord> {
  for (const entry of journalOf(subtask).readEntries(from)) {
    if (entry.from >= to) return;
    if (entry.isKnown && entry.record.run === id) yield entry.record;
  }
}

/** The journal names the steps, and only the skill has the arrows. It may have been broken or removed since. */
function installedSkill({ workspace, plan }: Subtask): { steps: PlannedStep[]; digest: string } | undefined {
  try {
    return plan?.skill ? loadCatalog(workspace, loadSettings(workspace)).get(plan.skill) : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
