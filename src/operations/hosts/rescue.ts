import { resolve } from 'node:path';
import type { ModelCall } from '../../board/budget.js';
import { recordEvent } from '../../board/events.js';
import { type Project, subtasksOf } from '../../board/project.js';
import { appendData } from '../../board/report-back.js';
import { markOf } from '../../board/state.js';
import { renderStatus } from '../../board/status-text.js';
import type { PlannedSubtask } from '../../board/subtask.js';
import { writeBoard } from '../../board/write-board.js';
import { extractHandOff, type HandOff, verbatimHandOff } from '../../hosts/hand-off.js';
import { keepNotes } from '../../hosts/notes.js';
import { readExcerpt } from '../../hosts/transcript.js';
import type { SubtaskGrant } from '../../journal/grants.js';
import { connectModel, hasModel } from '../../models/connect.js';
import { managed } from '../../models/managed.js';
import { headWithin } from '../../models/tokens.js';
import { windowOf } from '../../models/window.js';
import { checkPlan, type Installed } from '../../planner/check-plan.js';
import { type BegunJob, begunJobOf, withBegunJob } from '../../planner/code/begun-job.js';
import { type CodeRequest, codeRequestOf } from '../../planner/code/code-job.js';
import { rateGoal } from '../../planner/complexity.js';
import { newProject } from '../../planner/new-project.js';
import type { Plan } from '../../planner/plan-file.js';
import { layoutFor } from '../../planner/rule-split.js';
import { chargeProject } from '../../subagent/meter.js';
import { digestOf } from '../../system/digest.js';
import { createFile } from '../../system/durable.js';
import { InputError, messageOf } from '../../system/errors.js';
import { setLanguage, t } from '../../system/language.js';
import { hasMarker } from '../../system/markdown.js';
import { redact } from '../../system/secrets.js';
import { clip, type Language, languageOf, oneLine } from '../../system/text.js';
import { expandHome, type Workspace } from '../../workspace/paths.js';
import type { Settings } from '../../workspace/settings.js';
import { fillTemplate } from '../../workspace/templates.js';
import { earlierProject, placeProject } from '../tasks/place-project.js';
import { installedIn } from '../workspace/installed.js';

const VERBATIM_CHARACTERS = 24_000;
const MAX_CHARACTERS_FOR_A_MODEL = 200_000;
const MODEL_TIMEOUT_MS = 60_000;
/** The subagent is handed this much of the results, and reads the rest from the data file. */
const MAX_RESULT_TOKENS = 4000;
/** Attempt 0, so that no real attempt supersedes it. */
const RESCUED_UNIT = { key: 'rescued', attempt: 0 };

export interface RescueRequest extends CodeRequest {
  name: string;
  /** `goal` and `next` override the transcript's. `notes` and `results` add to them. */
  goal?: string;
  next?: string;
  notes?: string[];
  results?: string;
  transcript?: string;
  /** Keep the transcript's own words, even if a model is set. */
  verbatim?: boolean;
  /** What is still to be read. */
  sources?: string[];
  grants?: SubtaskGrant[];
  /** Another agent program goes on with the work, in place of our own. */
  agent?: string;
  /** Where relative paths start from. Default: the current folder. */
  folder?: string;
  signal?: AbortSignal;
  onNotice?(text: string): void;
}

/** Puts unfinished work on the board as one subtask, ready to spawn. The same request again changes nothing. */
export async function rescue(
  workspace: Workspace,
  request: RescueRequest,
): Promise<{ project: Project; isResumed: boolean }> {
  setLanguage(languageOf(request.goal ?? request.name));
  checkRequest(request);
  const installed = installedIn(workspace);
  const folder = resolve(request.folder ?? '.');
  const transcript = request.transcript && resolve(folder, expandHome(request.transcript));
  const verbatim = transcript ? verbatimHandOff(readExcerpt(transcript, VERBATIM_CHARACTERS)) : undefined;
  const { name, goal, next, notes, results, sources, grants, agent } = request;
  const code = codeRequestOf(request, folder);
  const job = code && (await begunJobOf(code));
  const asked = [name, goal, next, notes, results, sources, grants, agent, verbatim, ...(job ? [job.keys] : [])];
  const digest = digestOf(JSON.stringify(asked));
  const earlier = earlierProject(workspace, digest);
  if (earlier?.written_at) return { project: earlier, isResumed: true };

  const calls: ModelCall[] = [];
  const extracted = transcript
    ? await extract(transcript, { request, settings: installed.settings, calls })
    : undefined;
  const handOff = merge(request, extracted ?? verbatim);
  setLanguage(languageOf(handOff.goal));
  if (job?.snapshot) request.onNotice?.(fillTemplate(`${languageOf(handOff.goal)}/snapshot.md`, job.snapshot));
  return placeProject(workspace, {
    digest,
    make: () => projectFor(handOff, { workspace, installed, request, folder, digest, job }),
    fill: (project) => fill(handOff, { workspace, project, calls }),
  });
}

function checkRequest({ name, goal, next, transcript }: RescueRequest): void {
  const problems = [
    !name.trim() && t`name: is empty. Give the work a short name.`,
    !transcript && !goal?.trim() && t`goal: is missing. Say what is to be done, or give a transcript.`,
    !transcript && !next?.trim() && t`next: is missing. Say which step comes next, or give a transcript.`,
  ].filter((problem) => problem !== false);
  if (problems.length > 0) throw InputError.listing(t`The rescue needs mending`, problems);
}

/** Has a model summarise the transcript. Undefined if there is none or it fails. */
async function extract(
  transcript: string,
  { request, settings, calls }: { request: RescueRequest; settings: Settings; calls: ModelCall[] },
): Promise<HandOff | undefined> {
  if (request.verbatim || !hasModel(settings)) return undefined;
  const model = managed(connectModel(settings), { settings, charge: (call) => calls.push(call) });
  // A character can cost a whole token, and the reply needs room too.
  const excerpt = readExcerpt(transcript, Math.min(MAX_CHARACTERS_FOR_A_MODEL, model.contextTokens / 2));
  const timeout = AbortSignal.timeout(MODEL_TIMEOUT_MS);
  try {
    return await extractHandOff(excerpt, model, AbortSignal.any([timeout, request.signal ?? timeout]));
  } catch (error) {
    request.signal?.throwIfAborted();
    const why = timeout.aborted ? t`It took over ${MODEL_TIMEOUT_MS / 1000} s.` : clip(oneLine(messageOf(error)), 300);
    request.onNotice?.(t`The model gave no usable extract, so the transcript's own words are kept. ${why}`);
    return undefined;
  }
}

/** A plan that holds an API key is rejected, but a rescue must not fail, so keys are redacted. */
function merge(given: RescueRequest, found: HandOff | undefined): HandOff {
  const clean = (text = ''): string => redact(text).trim();
  return {
    goal: clean(given.goal) || clean(found?.goal),
    next: clean(given.next) || clean(found?.next),
    notes: [...new Set([...(given.notes ?? []), ...(found?.notes ?? [])].map(clean))].filter(Boolean),
    requests: found?.requests ?? [],
    results: [found?.results, given.results].map(clean).filter(Boolean).join('\n\n'),
  };
}

function projectFor(
  handOff: HandOff,
  context: {
    workspace: Workspace;
    installed: Installed;
    request: RescueRequest;
    folder: string;
    digest: string;
    job?: BegunJob;
  },
): Project {
  const { workspace, installed, request, folder, digest, job } = context;
  const { settings } = installed;
  const language = languageOf(handOff.goal);
  const plain = planFor(handOff, request, language);
  const plan = job ? withBegunJob(plain, job, folder) : plain;
  const checked = checkPlan({ plan, folder, label: t`The rescue` }, installed);
  const project = newProject({ workspace, settings, checked, digest });
  const results = headWithin(handOff.results, Math.min(MAX_RESULT_TOKENS, windowOf(settings.model) / 8));
  const subtask = subtaskOfRescue(workspace, project);
  subtask.plan.input = fillTemplate(`${language}/rescue-input.md`, {
    ...handOff,
    input: subtask.plan.input,
    begun: job?.snapshot && clip(job.snapshot.files.join(', '), 2000),
    results,
    isCut: results.length < handOff.results.length,
    dataFile: subtask.files.data,
  });
  return project;
}

function planFor(
  { goal, results }: HandOff,
  { name, sources = [], grants, agent }: RescueRequest,
  language: Language,
): Plan {
  const layout = results.split('\n').some(hasMarker)
    ? 'rank'
    : layoutFor({ text: goal, language, sources, ...rateGoal(goal) });
  const format = layout === 'rank' ? undefined : fillTemplate(`${language}/prose-format.md`, {});
  const subtask = { name: oneLine(name), goal, format, grants, agent, sources: sources.map((source) => ({ source })) };
  return { project: subtask.name, goal, language, aggregate: layout, subtasks: [subtask] };
}

/** Each step can be repeated, and the last marks the project as written. */
async function fill(
  { notes, requests, results, next }: HandOff,
  { workspace, project, calls }: { workspace: Workspace; project: Project; calls: ModelCall[] },
): Promise<Project> {
  const subtask = subtaskOfRescue(workspace, project);
  if (results) await appendData(subtask, { ...RESCUED_UNIT, text: results });
  keepNotes(workspace, project.name, [
    ...notes.map((text) => ({ type: 'note' as const, text })),
    ...requests.map((text) => ({ type: 'request' as const, text })),
  ]);
  for (const call of calls) chargeProject(workspace, project, call);
  const checkpoint = { completed: 0, total: Math.max(1, subtask.plan.sources.length), next };
  recordEvent(subtask, { type: 'checkpoint', ...checkpoint });
  createFile(subtask.files.status, renderStatus(subtask, { ...checkpoint, mark: markOf('waiting', project.language) }));
  return writeBoard(workspace, project);
}

export function subtaskOfRescue(workspace: Workspace, project: Project): PlannedSubtask {
  return subtasksOf(workspace, project)[0] as PlannedSubtask;
}
