import { type RecordedRun, type RunAudit, recordedRuns } from '../../engine/audit.js';
import { isAgentRecord, type JournalRecord } from '../../journal/records.js';
import type { Answers } from '../../journal/run-records.js';
import type { StepKind } from '../../skills/step.js';
import { InputError } from '../../system/errors.js';
import { namesIn, sizeOf } from '../../system/read.js';
import type { Workspace } from '../../workspace/paths.js';
import { installedIn } from '../workspace/installed.js';
import { journalOfSession } from './skill-session.js';

// Everything here is read from the journal. Nothing is run, and nothing is written.

export interface RunChoice {
  workspace: Workspace;
  session: string;
  run?: string;
}

export type RunDetail = RunAudit & { outputs?: Record<string, string> };

export function listRuns(choice: RunChoice & { verbose?: boolean }): RunDetail[] {
  return chosenRuns(choice).map(({ audit, state }) => (choice.verbose ? { ...audit, outputs: state.outputs } : audit));
}

export interface ReplayPreview extends Pick<RunAudit, 'run_id' | 'skill' | 'status' | 'input'> {
  /** The installed skill against the one that ran. */
  skill_now: 'unchanged' | 'edited' | 'missing';
  steps: { step_id: string; kind: StepKind; recorded: string; on_resume: 'keep' | 'run' | 'ask' }[];
}

/** The plan as it ran, and what going on from the journal would do with each step. */
export function previewReplay(choice: RunChoice): ReplayPreview {
  const { audit, state } = chosenRuns(choice).at(-1) as RecordedRun;
  const { catalog } = installedIn(choice.workspace);
  const installed = catalog.list().find(({ name }) => name === audit.skill);
  const statuses = new Map(audit.step_results.map(({ step_id, status }) => [step_id, status]));
  return {
    run_id: audit.run_id,
    skill: audit.skill,
    status: audit.status,
    input: audit.input,
    skill_now: !installed ? 'missing' : installed.digest === state.start?.digest ? 'unchanged' : 'edited',
    steps: (state.start?.plan ?? []).map(([id, kind]) => ({
      step_id: id,
      kind,
      recorded: statuses.get(id) ?? 'unfinished',
      on_resume: state.settled.has(id) ? 'keep' : kind === 'user_input' || state.of(id).mayHaveRun ? 'ask' : 'run',
    })),
  };
}

export interface Reconstruction extends RunAudit {
  outputs: Record<string, string>;
  collected: Record<string, Answers>;
  timeline: { at: string; event: string; step?: string; detail?: string }[];
}

/** Rebuilds a run's final state and timeline from its records. */
export function reconstructRun(choice: RunChoice): Reconstruction {
  const { audit, state, records } = chosenRuns(choice).at(-1) as RecordedRun;
  const timeline = records.map((record) => ({
    at: record.at,
    event: record.type,
    step: 'step' in record ? record.step : isAgentRecord(record) ? record.scope : undefined,
    detail: detailOf(record),
  }));
  return { ...audit, outputs: state.outputs, collected: state.collected, timeline };
}

function detailOf(record: JournalRecord): string | undefined {
  if (record.type === 'step_finished') return record.status;
  if (record.type === 'agent_tool') return record.tool;
  return 'error' in record ? record.error.code : undefined;
}

function chosenRuns({ workspace, session, run }: RunChoice): RecordedRun[] {
  const journal = journalOfSession(workspace, session);
  const runs = recordedRuns(journal.readNew());
  if (runs.length === 0) {
    const known = namesIn(workspace.journals).map((file) => file.replace(/\.jsonl$/, ''));
    const hint =
      sizeOf(journal.file) === 0 && known.length > 0 ? ` Sessions here include: ${known.slice(-8).join(', ')}.` : '';
    throw new InputError(`The session ${session} has run no skill.${hint}`);
  }
  const chosen = runs.filter(({ audit }) => run === undefined || audit.run_id === run);
  if (chosen.length > 0) return chosen;
  const ids = runs.slice(-8).map(({ audit }) => audit.run_id);
  throw new InputError(`The session ${session} has no run ${run}. Its last runs are: ${ids.join(', ')}.`);
}
