import { setTimeout as sleep } from 'node:timers/promises';
import { sweepDaily } from '../housekeeping/run-folder.js';
import { connectModel, hasModel, noModel } from '../models/connect.js';
import { type CallRules, managed } from '../models/managed.js';
import { installedIn } from '../operations/workspace/installed.js';
import { COMPLEX_FROM, rateGoal } from '../planner/complexity.js';
import { locationsOf } from '../planner/sources.js';
import { matchTrigger } from '../skills/triggers.js';
import { digestOf } from '../system/digest.js';
import { Fault, InputError, messageOf } from '../system/errors.js';
import { setLanguage, t } from '../system/language.js';
import { Lease } from '../system/lease.js';
import { languageOf } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { AskJournal } from './ask-journal.js';
import { executeOnBoard, projectOf } from './board-executor.js';
import type { AskContext, Execution, Models } from './context.js';
import { executeDirectly, sourcesAsMaterial } from './executor.js';
import { explain, finish } from './finish.js';
import { type LogLine, unrecordedNotice } from './log.js';
import { type AskOutcome, type AskResponse, responseOf } from './response.js';
import { executeWithSkill } from './skill-executor.js';

const LEASE_POLL_MS = 50;

interface AskOptions {
  request: string;
  sources?: string[];
  encoding?: string;
  /** A person's reply to the question that a MetaSkill paused on. */
  answer?: string;
  /** Stops the work, which is kept. */
  signal?: AbortSignal;
  onLog?(line: LogLine): void;
  /** Gets the response before the request is closed, so that a kill cannot lose an answer that was paid for. */
  deliver?(response: AskResponse): void | Promise<void>;
}

/** Answers a request directly, with a MetaSkill or on the board, by its complexity. Asking again resumes it. */
export async function ask(workspace: Workspace, options: AskOptions): Promise<AskResponse> {
  const { sources = [], encoding, answer, signal } = options;
  const request = options.request.trim();
  if (!request) throw new InputError('The request is empty. Say what you want done.');
  const language = languageOf(request);
  setLanguage(language);
  const installed = installedIn(workspace);
  const locations = locationsOf(sources);
  const digest = digestOf(JSON.stringify([request, locations]) + (encoding ?? ''));
  const lease = Lease.on(workspace, 'ask', digest);
  await waitForLease(lease, options);
  try {
    const journal = AskJournal.open(workspace, digest, options.onLog);
    const isNew = journal.records.length === 0;
    journal.log(isNew ? 'request_started' : 'request_resumed', { id: journal.id, request, sources });
    const context: AskContext = {
      ...{ workspace, installed, journal, request, sources, encoding, locations, answer, signal },
      language,
      rating: rateGoal(request, locations.length),
    };
    const response = responseOf(
      context,
      await carryOut(context).catch((error: unknown) => outcomeOfError(error, context)),
    );
    logOutcome(context, response);
    await options.deliver?.(response);
    if (response.status === 'answered' || response.status === 'rejected') journal.close();
    sweepDaily(workspace);
    return response;
  } finally {
    lease.release();
  }
}

async function waitForLease(lease: Lease, { signal, onLog }: AskOptions): Promise<void> {
  if (lease.take()) return;
  onLog?.(unrecordedNotice(t`The same request is running in another process. This one waits for it to end.`));
  while (!lease.take()) await sleep(LEASE_POLL_MS, undefined, { signal });
}

async function carryOut(context: AskContext): Promise<AskOutcome> {
  if (!hasModel(context.installed.settings)) return { status: 'no_model', error: noModel() };
  const models = modelsFor(context);
  const execution = await execute(context, models);
  switch (execution.status) {
    case 'drafted':
      context.journal.logOnce('execution_finished', { characters: execution.draft.text.length });
      return finish(context, models, execution);
    case 'question':
      return { status: 'question', error: explain(context, { why: 'question', detail: execution.question }) };
    case 'blocked':
      return { status: 'blocked', error: explain(context, { why: 'resumable', detail: execution.advice }) };
    case 'stopped':
      return { status: 'stopped', error: explain(context, { why: 'resumable' }) };
  }
}

async function execute(context: AskContext, models: Models): Promise<Execution> {
  const { journal, rating, installed } = context;
  const start = (executor: string): void => {
    journal.logOnce('complexity_rated', { ...rating });
    journal.logOnce('execution_started', { executor });
  };
  const isPlanned = projectOf(context) !== undefined;
  // A MetaSkill is a plan already, so it takes the planner's place.
  const match = isPlanned ? undefined : matchTrigger(context.request, installed.catalog, installed.settings);
  if (match) {
    start('meta_skill');
    return executeWithSkill(context, models, match);
  }
  const material =
    isPlanned || rating.complexity >= COMPLEX_FROM ? undefined : await sourcesAsMaterial(context, models);
  if (material !== undefined) {
    start('direct');
    return executeDirectly(context, models, material);
  }
  // Sources that overflow one prompt make any request complex.
  rating.complexity = Math.max(rating.complexity, COMPLEX_FROM);
  start('board');
  return executeOnBoard(context, models);
}

function modelsFor({ workspace, installed: { settings }, journal }: AskContext): Models {
  const model = connectModel(settings);
  const rules: CallRules = {
    settings,
    retry: { onNotice: (message) => journal.log('notice', { message }) },
    gate: { run: workspace.run },
    charge: (call) => journal.append(call),
  };
  return { live: managed(model, rules), remembered: managed(model, { ...rules, memory: journal.replies() }) };
}

function outcomeOfError(error: unknown, context: AskContext): AskOutcome {
  if (context.signal?.aborted) return { status: 'stopped', error: explain(context, { why: 'resumable' }) };
  if (error instanceof Fault)
    return { status: 'failed', error: explain(context, { why: 'resumable', detail: error.message }) };
  context.journal.log('request_failed', { status: 'failed', error: messageOf(error) });
  throw error;
}

function logOutcome({ journal }: AskContext, { success, status, error, metrics }: AskResponse): void {
  const isPaused = status === 'stopped' || status === 'question';
  const event = success ? 'request_succeeded' : isPaused ? 'request_paused' : 'request_failed';
  journal.log(event, { status, error, ...metrics });
}
