import { setImmediate } from 'node:timers/promises';
import type { NewRecord, RunRecord } from '../journal/records.js';
import type { Answers } from '../journal/run-records.js';
import type { Model } from '../models/model.js';
import type { Confinement } from '../sandbox/confinement.js';
import { type Catalog, isInstalledMeta } from '../skills/catalog.js';
import type { Field } from '../skills/clarify.js';
import type { Skill } from '../skills/skill.js';
import { type MergeMode, mapStrings, type Step } from '../skills/step.js';
import type { Suspension } from '../system/errors.js';
import { safeName } from '../system/text.js';
import { renderTemplate } from '../template/template.js';
import type { Toolbox } from '../tools/tool.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import type { RunLog } from './run-log.js';
import { RunState } from './run-state.js';
import type { Steering } from './steering.js';
import { languageInputs, languageOfAnswers, userLanguageOf } from './user-language.js';

export interface EngineOptions extends Steering {
  skill: Skill;
  catalog: Catalog;
  input: string;
  /** Adds to the templates' `inputs`. */
  inputs?: Record<string, unknown>;
  /** Templates see each by its own name. */
  variables?: Record<string, string>;
  runId: string;
  /** The source that the run reads. The logs and the web page use it as the run's name. */
  unit?: { source?: string; offset?: number; rows?: { sheet?: string; first: number; last: number } };
  log: RunLog;
  /** Called only when a step needs it. Throws if there is none. */
  model: () => Model;
  tools: Toolbox;
  workspace: Workspace;
  settings: Settings;
  /** A person's reply to the question that the run is paused on. A run that is not paused ignores it. */
  answer?: string;
  /** What a person said when another run of the same job asked whether the skill may start. */
  consent?: boolean;
  /** Goes on with a skill that was edited, keeping the finished steps. Without it such a run fails. */
  acceptEdits?: boolean;
  /** An earlier run did this same work, so each side effect may have happened already. */
  isRedo?: boolean;
  handOver: 'suspend' | 'continue';
  spillDir: string;
  /** For skills' scripts. */
  confinement?: Confinement;
  signal?: AbortSignal;
}

export interface TemplateScope {
  input: string;
  inputs: Record<string, unknown>;
  outputs: Record<string, string>;
  [name: string]: unknown;
}

export interface StepCall {
  run: ActiveRun;
  scope: TemplateScope;
  signal: AbortSignal;
  child?: NewRecord<'step_finished'>['child'];
  /** Runs another step under the same rules, and records how it ended. */
  settle(step: Step, call: StepCall): Promise<void>;
}

export interface StepOutput {
  output: string;
  collected?: Answers;
  /** The scope of the agent loop whose last reply is the output, so that it is not journaled twice. */
  replyOf?: string;
  merged?: { mode: MergeMode; count: number };
}

export interface Question {
  step: string;
  /** All that a person needs in order to reply. */
  text: string;
  timeoutSeconds?: number;
  /** The question as separate fields, for a terminal that asks for them one by one. */
  form?: { intro: string; fields: Field[]; cancelWords: string[] };
}

/** Not a failure: the step waits for a person. */
export class Pause extends Error {
  constructor(readonly question: Question) {
    super(question.text);
  }
}

/** A run in this process: its options and its state. */
export class ActiveRun {
  readonly state: RunState;
  /** Once this is set, no new work starts. */
  suspension: Suspension | undefined;
  /** A form's answers have set the user's language. */
  hasChosenLanguage = false;
  private readonly inputs: Record<string, unknown>;
  private readonly finished: RunRecord[] = [];
  private synced: Promise<void> | undefined;

  constructor(readonly options: EngineOptions) {
    this.state = RunState.of(options.log.history);
    this.inputs = { ...standardInputs(options), ...options.inputs, collected: this.state.collected };
    if (isInstalledMeta(options.skill)) this.inputs.user_message = String(this.inputs.user_message).trim();
    for (const finished of this.state.settled.values()) this.takeAnswers(finished);
  }

  /** Appends to the journal before updating the state, so that the state is never ahead of the disk. */
  record(records: RunRecord | RunRecord[]): void {
    const all = [records].flat();
    this.options.log.append(all.map((record) => (isProgress(record) ? { ...record, progress: true } : record)));
    for (const record of all) {
      this.state.apply(record);
      if (record.type === 'step_finished') this.takeAnswers(record);
    }
  }

  /** Settles when the record is on disk. Steps that finish in one turn of the event loop share a write and a sync. */
  recordFinished(record: NewRecord<'step_finished'>): Promise<void> {
    this.finished.push(record);
    this.synced ??= setImmediate().then(() => {
      this.synced = undefined;
      this.record(this.finished.splice(0));
    });
    return this.synced;
  }

  /** Shares the outputs and copies nothing, so that a step costs the same however many came before. */
  get scope(): TemplateScope {
    return { ...this.options.variables, input: this.options.input, inputs: this.inputs, outputs: this.state.outputs };
  }

  private takeAnswers({ step: id, collected: answers }: NewRecord<'step_finished'>): void {
    if (!answers) return;
    if (answers.additional_notes)
      this.inputs.user_message += `\n\n[Additional user notes]\n${answers.additional_notes}`;
    const step = this.options.skill.steps.find((each) => each.id === id);
    const language = languageOfAnswers(answers, step?.kind === 'user_input' ? step.clarify.fields : []);
    if (!language) return;
    Object.assign(this.inputs, languageInputs(language));
    this.hasChosenLanguage = true;
  }
}

/** Renders each string separately, so that a rendered value cannot change the structure. */
export function render<Value>(templates: Value, scope: TemplateScope): Value {
  return mapStrings(templates, (source) => renderTemplate(source, scope)) as Value;
}

function isProgress(record: RunRecord): boolean {
  return record.type === 'step_finished' && record.status === 'completed';
}

function standardInputs({ input, runId, workspace }: EngineOptions): Record<string, unknown> {
  return {
    user_message: input,
    workspace_dir: workspace.root,
    cwd: process.cwd(),
    meta_run_id: safeName(runId),
    ...languageInputs(userLanguageOf(input)),
    system_prompt: '',
    session_id: runId,
    session_history: '[]',
    session_meta_runs: '[]',
  };
}
