import { phrases } from '../language.js';

export const words = phrases(
  {
    written: 'The written report',
    writeAgain: 'Write it again',
    writeNow: 'Write it now',
    mayBeBehind: 'It may lack the latest data.',
    none: 'There is none yet.',
    writtenTo: (file: string) => `It was written to ${file}.`,
    changedSince: (file: string) => `It was written to ${file}, and has been changed or moved since.`,
  },
  {
    written: '书面报告',
    writeAgain: '重新生成',
    writeNow: '立即生成',
    mayBeBehind: '它可能没有包含最新的数据。',
    none: '还没有生成。',
    writtenTo: (file) => `已写入 ${file}。`,
    changedSince: (file) => `曾写入 ${file}，但此后被修改或移走了。`,
  },
);
