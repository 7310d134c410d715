import type { ComponentChild } from 'preact';
import { whole } from '../format.js';
import { phrases } from '../language.js';

export const words = phrases(
  {
    title: 'The board',
    needsYou: 'Needs you',
    unreadable: 'Unreadable project',
    noNeeds: 'Nothing is waiting on you.',
    cleanups: 'Clean-ups',
    isFinished: 'is finished. Its board files can go, whenever you like.',
    running: 'Running',
    projects: 'Projects',
    report: 'Report',
    empty: 'Nothing is on the board yet',
    howToStart: 'Say what you want done, and drop your files in. Nothing runs until you have approved the plan.',
    orInTerminal: 'Or plan a job in a terminal. It appears here at once.',
    more: (count: number) => `And ${whole(count)} more.`,
    askedBy: (id: string) => `asked for by ${id}`,
    whose: (folder: ComponentChild, flag: ComponentChild) => [
      'This is the board of ',
      folder,
      '. If your work is elsewhere, start the server with ',
      flag,
      '.',
    ],
  },
  {
    title: '任务板',
    needsYou: '待你处理',
    unreadable: '无法读取的项目',
    noNeeds: '没有需要你处理的事。',
    cleanups: '可清理的项目',
    isFinished: '已完成，可以随时清理它在任务板上的文件。',
    running: '执行中',
    projects: '项目',
    report: '报告',
    empty: '任务板上还没有任务',
    howToStart: '写下要做的事，再把文件拖进来。计划经你批准后才会执行。',
    orInTerminal: '也可以在终端里规划任务，它会立即出现在这里。',
    more: (count) => `另有 ${whole(count)} 个。`,
    askedBy: (id) => `由 ${id} 发起`,
    whose: (folder, flag) => ['这是 ', folder, ' 的任务板。如果你的任务在别处，请在启动服务器时加上 ', flag, '。'],
  },
);
