import { expect, test } from 'vitest';
import { approvedScope } from '../../src/housekeeping/approval.js';

const replies = {
  all: [
    '可以清理',
    '全删了',
    '好的，可以清理了！',
    '全部删除吧',
    '清理吧，谢谢',
    'Clean it up.',
    'OK, go ahead and clean up',
    'delete them all',
    'Delete everything',
    'ＹＥＳ',
    'you can clean up',
    'Go ahead',
    'OK to cleanup',
    'can clean up',
    'Yes, delete these files',
  ],
  project: [
    '只清这次',
    '可以清理，只清这次的',
    '只清理本次任务',
    'only this project',
    'Yes, just this one',
    'clean up only this time',
    'this project only',
    'just this once',
  ],
  nothing: [
    '',
    '先看看',
    '不可以清理',
    '别全删了',
    '可以清理吗',
    '可以清理？',
    '是否可以清理',
    '可以清理，但先看看',
    '可以清理，除了数据',
    '不要只清这次',
    '等我确认后可以清理',
    '好',
    'ok',
    'no',
    "don't clean it up",
    'do not delete everything',
    'clean it up?',
    'yes, but not yet',
    'clean up later',
    'let me look first',
    'not only this project',
    'yesterday',
    'can you clean up',
    'can I delete these files',
    'keep the files',
    'disapprove',
    'clean up ❌',
  ],
};

test.each(Object.entries(replies).flatMap(([scope, texts]) => texts.map((text) => [text, scope])))(
  '"%s" approves %s',
  (text, scope) => {
    expect(approvedScope(text) ?? 'nothing').toBe(scope);
  },
);
