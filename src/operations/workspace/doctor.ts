import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { hasModel, whyNoModel } from '../../models/connect.js';
import { sandboxProblem } from '../../sandbox/check.js';
import { errorsOf, loadCatalog } from '../../skills/catalog.js';
import { engineOf } from '../../sources/pictures/transcriber.js';
import { messageOf } from '../../system/errors.js';
import { PACKAGE_ROOT } from '../../system/package-root.js';
import { folderProblem } from '../../system/read.js';
import { status } from '../../views/status.js';
import { withModel } from '../../workspace/model-settings.js';
import { commandLine, type Workspace } from '../../workspace/paths.js';
import { loadSettings, type Settings } from '../../workspace/settings.js';
import { testModel, windowWarning } from './init.js';

export interface HealthCheck {
  name: string;
  result: 'ok' | 'warning' | 'failed';
  /** What was found and, unless all is well, how to mend it. */
  detail: string;
}

type Outcome = Omit<HealthCheck, 'name'>;

/** Changes nothing. It makes one small call to each model that is set. */
export async function doctor(workspace: Workspace): Promise<{ paths: Record<string, string>; checks: HealthCheck[] }> {
  const { root, settingsFile, ...folders } = workspace;
  const checks: HealthCheck[] = [];
  const check = async (name: string, examine: () => Outcome | Promise<Outcome>): Promise<void> => {
    const outcome = await Promise.resolve()
      .then(examine)
      .catch((error: unknown) => failed(messageOf(error)));
    checks.push({ name, ...outcome });
  };

  await check('workspace', () => checkWorkspace(workspace));
  let settings: Settings | undefined;
  await check('settings', () => {
    settings = loadSettings(workspace);
    return ok(existsSync(settingsFile) ? 'valid' : 'no file, so the defaults apply');
  });
  const loaded = settings;
  if (loaded) {
    await check('model', () => checkModel(loaded));
    const names = new Set([
      ...Object.keys(loaded.models),
      ...Object.values(loaded.roles).flatMap((name) => name ?? []),
    ]);
    for (const name of names) await check(`model ${name}`, () => checkNamedModel(loaded, name));
    await check('skills', () => checkSkills(workspace, loaded));
    await check('scans', () => checkScans(loaded));
  }
  await check('sandbox', checkSandbox);
  await check('trash', checkTrash);
  return {
    paths: { workspace: root, settings: settingsFile, ...folders, bundled: join(PACKAGE_ROOT, 'skills') },
    checks,
  };
}

const ok = (detail: string): Outcome => ({ result: 'ok', detail });
const warning = (detail: string): Outcome => ({ result: 'warning', detail });
const failed = (detail: string): Outcome => ({ result: 'failed', detail });

function checkWorkspace(workspace: Workspace): Outcome {
  const { root, tasks, projects, journals, outputs, run } = workspace;
  const [problem] = [root, tasks, projects, journals, outputs, run].flatMap((folder) => folderProblem(folder) ?? []);
  if (problem) return failed(`${problem} Or choose another workspace with --workspace.`);
  const { groups, problems } = status(workspace);
  if (problems.length > 0) return failed(problems.join('\n'));
  return ok(
    existsSync(root)
      ? `writable, with ${groups.flatMap(({ views }) => views).length} subtasks`
      : 'will be made on the first write',
  );
}

async function checkModel(settings: Settings): Promise<Outcome> {
  if (!hasModel(settings)) return warning(`${whyNoModel(settings)} Commands and model-free skills work without one.`);
  const answered = `${settings.model.name} answered`;
  const toolProblem = await testModel(settings);
  if (toolProblem) return failed(`${answered}. ${toolProblem}`);
  const [caution] = windowWarning(settings);
  return caution ? warning(`${answered}. ${caution}`) : ok(answered);
}

async function checkNamedModel(settings: Settings, name: string): Promise<Outcome> {
  const own = withModel(settings, name);
  const outcome = hasModel(own)
    ? await checkModel(own).catch((error: unknown) => failed(messageOf(error)))
    : failed(whyNoModel(own));
  const roles = Object.entries(settings.roles).flatMap(([role, given]) => (given === name ? `roles.${role}` : []));
  if (outcome.result !== 'failed' || roles.length === 0) return outcome;
  const unlisted = Object.hasOwn(settings.models, name) ? '' : `, as ${name} is not under models`;
  return failed(`No working model for ${roles.join(' and ')}${unlisted}. ${outcome.detail}`);
}

function checkSkills(workspace: Workspace, settings: Settings): Outcome {
  const entries = loadCatalog(workspace, settings).entries();
  const broken = entries.filter((entry) => errorsOf(entry).length > 0).map(({ skill }) => skill.name);
  if (broken.length > 0)
    return failed(`not valid: ${broken.join(', ')}. To see why: ${commandLine(workspace, 'skills', 'check')}`);
  const missing = settings.skill_dirs.filter((folder) => !existsSync(folder));
  return missing.length > 0
    ? warning(`${missing.join(', ')}: no such folder. Mend skill_dirs.`)
    : ok(`${entries.length} valid`);
}

function checkScans(settings: Settings): Outcome {
  const engine = engineOf(settings);
  if (!engine) return ok('not read. To read them, install tesseract or set model.vision');
  return ok(`read by ${engine === 'model' ? 'the model' : engine}`);
}

/** Only a warning, since a plan that does not ask for it runs without. */
async function checkSandbox(): Promise<Outcome> {
  const problem = await sandboxProblem();
  return problem ? warning(problem) : ok('starts');
}

function checkTrash(): Outcome {
  if (process.platform !== 'linux') return ok("the system's own, which is not checked");
  const folder = join(process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'Trash');
  const problem = folderProblem(join(folder, 'files'));
  return problem ? failed(`${problem} Or set XDG_DATA_HOME to another folder.`) : ok(`${folder} can be written`);
}
