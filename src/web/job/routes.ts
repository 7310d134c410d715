import { hasModel } from '../../models/connect.js';
import { startInBackground } from '../../operations/tasks/background.js';
import { PickableFolder } from '../../planner/picked-sources.js';
import { InputError } from '../../system/errors.js';
import { clip, fold, type Language } from '../../system/text.js';
import type { LiveBoard } from '../../views/live-board.js';
import { commandLine, type Workspace } from '../../workspace/paths.js';
import { settingsOrDefaults } from '../../workspace/settings.js';
import { keepUpload } from '../../workspace/uploads.js';
import type { Acts } from '../acts.js';
import { translated } from '../language.js';
import { offThread } from '../off-thread.js';
import type { Reads } from '../reads.js';
import { MAX_UPLOAD_MB, SAMPLE_UNITS, TOO_LARGE } from './limits.js';
import type { JOB_ACTS, JOB_READS, Uploaded } from './protocol.js';

const ENTRIES_SHOWN = 200;

const WORDS = translated(
  {
    resumed: 'This job was planned before, and has not finished. Here it is.',
    links: (names: string) => `Links are not followed, so these are left out: ${names}.`,
    sampling: (project: string) => `A sample of ${project} runs in the background.`,
    empty: 'It is empty.',
  },
  {
    resumed: '这个任务之前已有计划，且尚未完成，就是这一个。',
    links: (names) => `不跟随符号链接，因此未包含：${names}。`,
    sampling: (project) => `${project} 的样本正在后台运行。`,
    empty: '文件是空的。',
  },
);

export function jobReads(workspace: Workspace): Pick<Reads, keyof typeof JOB_READS> {
  return {
    jobSetting: () => ({
      folder: process.cwd(),
      hasModel: hasModel(settingsOrDefaults(workspace)),
      init: commandLine(workspace, 'init'),
    }),
    folder({ path, find = '' }) {
      const entries = new PickableFolder(process.cwd())
        .list(path)
        .filter(({ name }) => fold(name).includes(fold(find)));
      return { entries: entries.slice(0, ENTRIES_SHOWN), more: Math.max(0, entries.length - ENTRIES_SHOWN) };
    },
  };
}

export function jobActs(board: LiveBoard): Pick<Acts, keyof typeof JOB_ACTS> {
  const { workspace } = board;
  return {
    async planJob(request, language) {
      const words = WORDS[language];
      const { project, isResumed, links, notices } = await offThread('planJob', workspace, request);
      const left = links.length > 0 ? [words.links(clip(links.join(', '), 300))] : [];
      return { project, message: [...(isResumed ? [words.resumed] : []), ...left, ...notices].join(' ') };
    },
    async sample({ project, approved }, language) {
      await board.whileStarting(project, () =>
        startInBackground(workspace, project, { approved, sample: SAMPLE_UNITS }),
      );
      return { message: WORDS[language].sampling(project) };
    },
  };
}

/** The body is the file. It is counted as it comes, whatever length the request declares. */
export async function upload(
  workspace: Workspace,
  name: string,
  { body }: Request,
  language: Language,
): Promise<Uploaded> {
  async function* bounded(): AsyncGenerator<Uint8Array> {
    let bytes = 0;
    for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
      bytes += chunk.length;
      if (bytes > MAX_UPLOAD_MB * 1024 * 1024) throw new InputError(TOO_LARGE[language]);
      yield chunk;
    }
    if (bytes === 0) throw new InputError(WORDS[language].empty);
  }
  return { upload: await keepUpload(workspace, name, bounded()) };
}
