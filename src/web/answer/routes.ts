import type { Context } from 'hono';
import { joinNames, splitName } from '../../operations/tasks/regroup.js';
import { checkShape } from '../../system/documents.js';
import { safeName } from '../../system/text.js';
import { referencesIn } from '../../views/answer/references.js';
import type { Workspace } from '../../workspace/paths.js';
import type { Acts } from '../acts.js';
import { translated } from '../language.js';
import { offThread } from '../off-thread.js';
import type { Reads } from '../reads.js';
import type { AnswerThreads } from './answer-threads.js';
import { type ANSWER_ACTS, type ANSWER_READS, DOWNLOAD } from './protocol.js';

const TYPES = {
  csv: 'text/csv; charset=utf-8',
  xlsx: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
};

const WORDS = translated(
  {
    corrected: (field: string) => `${field} is corrected. The counts and the downloads have it.`,
    undone: (field: string) => `${field} has the model's value again.`,
    joined: (name: string, into: string) => `"${name}" now counts as "${into}".`,
    split: (name: string) => `"${name}" now counts by itself.`,
  },
  {
    corrected: (field) => `${field} 已更正，计数和下载均已更新。`,
    undone: (field) => `${field} 已恢复为模型给出的值。`,
    joined: (name, into) => `“${name}”现已计入“${into}”。`,
    split: (name) => `“${name}”现已单独计数。`,
  },
);

export function answerReads(threads: AnswerThreads): Pick<Reads, keyof typeof ANSWER_READS> {
  return {
    answer: ({ project }, language) => threads.answer(project, language),
    table: (query, language) => threads.call(query.project, 'tablePage', query, language),
    cell: (query, language) => threads.call(query.project, 'cellPage', query, language),
    passage: (query, language) => threads.call(query.project, 'referencePassage', query, language),
  };
}

export function answerActs(workspace: Workspace, threads: AnswerThreads): Pick<Acts, keyof typeof ANSWER_ACTS> {
  return {
    async correct({ project, key, field, value }, language) {
      await threads.call(project, 'correct', key, [[field, value]]);
      return { message: WORDS[language][value === undefined ? 'undone' : 'corrected'](field) };
    },
    async explain({ project, key, field }) {
      return { message: '', explained: await threads.call(project, 'explain', key, field) };
    },
    async join(names, language) {
      joinNames(workspace, names);
      return { message: WORDS[language].joined(names.name, names.into) };
    },
    async split(name, language) {
      splitName(workspace, name);
      return { message: WORDS[language].split(name.name) };
    },
    async followUp(asked, language) {
      const { report, references } = await offThread('followUp', workspace, asked);
      const shown = referencesIn(references, language)(references.map(({ number }) => number));
      // As Markdown, a query would lose its asterisks.
      const text = report.replace(/^🔎 (.*)$/gmu, '~~~\n$1\n~~~');
      return { message: '', followUp: { text, references: shown } };
    },
  };
}

export async function download(context: Context, threads: AnswerThreads): Promise<Response> {
  const query = checkShape(DOWNLOAD, context.req.query(), 'download');
  const bytes = await threads.call(query.project, 'tableFile', query);
  const name = encodeURIComponent(`${safeName(query.table)}.${query.format}`);
  return context.body(bytes as Uint8Array<ArrayBuffer>, 200, {
    'content-type': TYPES[query.format],
    'content-disposition': `attachment; filename*=UTF-8''${name}`,
  });
}
