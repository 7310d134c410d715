import { counted, listed, whole } from '../format.js';
import { phrases } from '../language.js';

export const words = phrases(
  {
    cleanUp: 'Clean up…',
    nothing: 'Nothing may go yet. Files stay while an open subtask needs them.',
    widen: 'List those too',
    inNoReport: 'in no report',
    title: (project: string) => `Clean up ${project}`,
    share: (project: string, count: number) => `${project} (${whole(count)})`,
    someOthers: (shares: string[]) => `Some are of other work that has lain idle for a week: ${listed(shares)}.`,
    allOthers: (project: string, shares: string[]) =>
      `None is of ${project}. They are of other work that has lain idle for a week: ${listed(shares)}.`,
    recent: (count: number) => `${counted(count, 'file')} would stay for being under 72 hours old.`,
    move: (count: number) => `Move ${counted(count, 'file')} to the trash`,
    moveOwn: (count: number) => `Move only its ${counted(count, 'file')} to the trash`,
    moveAll: (count: number) => `Move all ${whole(count)}`,
    moveOthers: (count: number) => `Move ${counted(count, 'file')} of other work`,
    summary: (count: number, size: string, kept: number) =>
      `${counted(count, 'file')} (${size}) can go to the trash, and ${whole(kept)} would stay. Reports always stay.`,
    unaggregated: (count: number) => `No report holds the data of ${counted(count, 'file')}.`,
    of: (project: string) => `of ${project}`,
    more: (count: number) => `and ${whole(count)} more`,
  },
  {
    cleanUp: '清理…',
    nothing: '暂时没有可清理的文件。未结束的子任务需要的文件会保留。',
    widen: '把它们也列出来',
    inNoReport: '尚未汇总',
    title: (project) => `清理 ${project}`,
    share: (project, count) => `${project}（${whole(count)} 个）`,
    someOthers: (shares) => `其中一些属于其他已闲置一周的任务：${listed(shares)}。`,
    allOthers: (project, shares) => `这些文件都不属于 ${project}，而属于其他已闲置一周的任务：${listed(shares)}。`,
    recent: (count) => `${whole(count)} 个文件不足 72 小时，将会保留。`,
    move: (count) => `把 ${whole(count)} 个文件移入回收站`,
    moveOwn: (count) => `只把本项目的 ${whole(count)} 个文件移入回收站`,
    moveAll: (count) => `${whole(count)} 个全部移入`,
    moveOthers: (count) => `把其他任务的 ${whole(count)} 个文件移入回收站`,
    summary: (count, size, kept) =>
      `${whole(count)} 个文件（${size}）可以移入回收站，${whole(kept)} 个将会保留。报告始终保留。`,
    unaggregated: (count) => `${whole(count)} 个文件的数据还没有汇总到任何报告里。`,
    of: (project) => `属于 ${project}`,
    more: (count) => `另有 ${whole(count)} 个`,
  },
);
