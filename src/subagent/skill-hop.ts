import { outputFolder, type Source, scratchFolder } from '../board/subtask.js';
import { runGrants } from '../journal/grants.js';
import type { Model } from '../models/model.js';
import { refusalsFail } from '../models/refusal.js';
import { windowOf } from '../models/window.js';
import { isBundled } from '../skills/catalog.js';
import { transcriberOf } from '../sources/pictures/transcriber.js';
import type { Transcriber } from '../sources/read-bytes.js';
import { removeLeftovers } from '../system/durable.js';
import { redact } from '../system/secrets.js';
import { borrowTools } from '../tools/lent-tools.js';
import { openToolbox } from '../tools/toolbox.js';
import { withModel } from '../workspace/model-settings.js';
import { loadSettings } from '../workspace/settings.js';
import { Activity } from './activity.js';
import { earlierFileOf } from './agents/changes-by-hand.js';
import type { Assignment, HopOutcome } from './assignment.js';
import { dependencyQuery } from './dependency-query.js';
import { hopConfinement } from './hop-confinement.js';
import { HopHistory } from './hop-history.js';
import { hopModel } from './hop-model.js';
import { catalogFor } from './launch/warm-catalog.js';
import { noteReader } from './note-reader.js';
import { Checkpointer } from './units/checkpointer.js';
import { UnitFiles, wholeRepliesOnly } from './units/unit-files.js';
import { UnitLedger } from './units/unit-ledger.js';
import { UnitLoop } from './units/unit-loop.js';
import { UnitQueue } from './units/unit-queue.js';
import { onlyReads, widthOf } from './units/width.js';

/** A MetaSkill, or a standard skill as one agent, as the subagent. */
export async function runSkillHop(assignment: Assignment): Promise<HopOutcome> {
  const { brief, subtask, task, dependencies, host } = assignment;
  const { workspace } = subtask;
  const settings = withModel(loadSettings(workspace), task.model);
  const catalog = catalogFor(workspace, settings);
  const skill = catalog.get(task.skill ?? '');
  const spillDir = scratchFolder(subtask);
  for (const folder of [spillDir, outputFolder(subtask)]) removeLeftovers(folder);

  const repoView =
    task.repo && skill.kind === 'standard'
      ? await (await import('./repo-view.js')).viewOfRepo(subtask.plan, windowOf(settings.model))
      : undefined;

  const queue = new UnitQueue(widthOf(task, skill, brief));
  const { attempt } = brief.progress;
  // A power cut may repeat the last moment's work, which is harmless only if that work changes nothing.
  const sync = queue.width === 1 || !onlyReads(task, skill);
  const checkpointer = new Checkpointer(subtask, brief.checkpoint, { sync });
  const ledger = new UnitLedger(subtask.files.data, attempt, { sync });
  const history = new HopHistory(subtask, { attempt, committed: ledger.committed, append: checkpointer.append });
  const skipped = new Set(brief.progress.skipped);
  // A skill of the user's own may ask for just the words of a refusal.
  const checked = (model: Model): Model => (isBundled(skill) && task.sources.length > 0 ? refusalsFail(model) : model);
  let own: Model | undefined;
  const metered = (): Model => (own ??= hopModel(assignment, settings));
  let connected: Model | undefined;
  const model = (): Model => {
    // Only a reply that fits the fields shows that the other units are worth starting.
    connected ??= withRepliesTold(checked(metered()), task.fields || task.verify ? undefined : queue);
    return task.write_to ? wholeRepliesOnly(connected) : connected;
  };
  const transcriberFor = (source: string): Transcriber =>
    transcriberOf({
      workspace: { ...workspace, transcripts: host.transcripts ?? workspace.transcripts },
      settings,
      model: metered,
      problems: history.pictureProblems,
      onRead: (read) => history.recordPicture({ source, ...read }),
    });
  const confinement = hopConfinement(assignment);
  let byPath: Map<string, Source> | undefined;
  const { tools, close } = await openToolbox({
    workspace,
    settings,
    access: {
      sources: task.sources
        .filter(({ location }) => !skipped.has(redact(location)))
        .map(({ location }) => host.locate(location)),
      readable: [
        spillDir,
        ...catalog.foldersOf(skill),
        ...Object.values(subtask.files),
        ...[earlierFileOf(assignment) ?? []].flat(),
        ...dependencies.flatMap(({ dataFile, outputs }) => [dataFile, outputs]),
      ],
      cwd: task.cwd,
      outputDir: task.repo ? task.cwd : outputFolder(subtask),
      worktree: task.repo?.worktree,
      placement: task.repo,
      confinement,
      grants: runGrants(task.grants),
      reading(location) {
        byPath ??= new Map(task.sources.map((source) => [host.locate(source.location), source]));
        const { encoding, sheet, public_only } = byPath.get(location) ?? {};
        return { encoding, sheet, isPublicOnly: public_only, transcriber: transcriberFor(location) };
      },
    },
  });
  const activity = new Activity(subtask, brief.progress.hop);
  try {
    return await new UnitLoop({
      assignment: { ...assignment, repoView },
      settings,
      catalog,
      skill,
      model,
      transcriberFor,
      tools: new Map([
        ...tools,
        ...dependencyQuery(assignment),
        ...borrowTools({ workspace, project: subtask.project }),
      ]),
      spillDir,
      confinement,
      ledger,
      files: new UnitFiles(workspace, task),
      history,
      steering: { notes: noteReader(assignment, history), during: activity.during, settle: host.settle },
      checkpointer,
      queue,
    }).run();
  } finally {
    activity.close();
    await close();
  }
}

/** The other units start on the first usable reply, and need not wait for the end of the first unit. */
function withRepliesTold(model: Model, queue: UnitQueue | undefined): Model {
  return {
    ...model,
    async complete(request) {
      const reply = await model.complete(request);
      if (reply.toolCalls.length > 0 || (reply.text.trim() && !reply.isCutOff)) queue?.onReply();
      return reply;
    },
  };
}
