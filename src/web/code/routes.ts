import { DiffPages } from '../../operations/tasks/diff-pages.js';
import { mergeInBackground } from '../../operations/tasks/merge-in-background.js';
import { codingPage } from '../../views/coding-page.js';
import type { LiveBoard } from '../../views/live-board.js';
import type { Acts } from '../acts.js';
import { translated } from '../language.js';
import type { Reads } from '../reads.js';
import type { CODE_ACTS, CODE_READS } from './protocol.js';

const WORDS = translated(
  { merging: 'The merge has started. It goes on if you close this page.' },
  { merging: '合并已开始。关闭本页也会继续。' },
);

export function codeReads(board: LiveBoard): Pick<Reads, keyof typeof CODE_READS> {
  const diffs = new DiffPages(board.workspace);
  return {
    coding: (query, language) => codingPage(board, query, language),
    diff: ({ id, page }) => diffs.files(id, page),
    patch: ({ key, file, page }) => diffs.patch(key, file, page),
  };
}

export function codeActs({ workspace }: LiveBoard): Pick<Acts, keyof typeof CODE_ACTS> {
  return {
    async merge({ project, flag }, language) {
      await mergeInBackground(workspace, project, flag);
      return { message: WORDS[language].merging };
    },
  };
}
