import type { ComponentChild } from 'preact';
import { whole } from '../format.js';
import { phrases } from '../language.js';

export const words = phrases(
  {
    board: 'Board',
    live: 'Live',
    reading: 'Reading…',
    views: 'Views',
    cancel: 'Cancel',
    unreachable: 'The server of this page has ended.',
    forYou: (count: number) => `${whole(count)} for you`,
    serverEnded: (command: ComponentChild) => [
      'The server has ended, so this page is out of date. The work goes on without it. Run ',
      command,
      ' again, and open the new address.',
    ],
    noProject: (name: string) => `The board has no project "${name}". It may have been cleaned up.`,
  },
  {
    board: '任务板',
    live: '实时更新',
    reading: '正在读取…',
    views: '视图',
    cancel: '取消',
    unreachable: '此页面的服务器已退出。',
    forYou: (count) => `${whole(count)} 项待你处理`,
    serverEnded: (command) => [
      '服务器已退出，此页面不再更新，任务不受影响。请重新运行 ',
      command,
      '，然后打开新的地址。',
    ],
    noProject: (name) => `任务板上没有项目“${name}”，它可能已被清理。`,
  },
);
