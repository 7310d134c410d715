import { whole } from '../format.js';
import { phrases } from '../language.js';

export const words = phrases(
  {
    failed: 'Failed',
    leftOut: 'Left out',
    gap: 'Gap',
    run: 'Run',
    latest: 'The latest',
    noSkill: 'Its skill cannot be read, and has not run.',
    isEdited: 'The skill has been edited or removed since this run, so the arrows may differ.',
    steps: "The skill's steps",
    noOutput: 'no output',
    aside: (state: string) => ` (${state})`,
    step: (id: string) => `Step ${id}`,
    startOf: (count: number) => `the start of ${whole(count)} characters`,
  },
  {
    failed: '失败',
    leftOut: '未执行',
    gap: '缺口',
    run: '运行记录',
    latest: '最近一次',
    noSkill: '它的技能无法读取，也没有运行过。',
    isEdited: '这次运行之后技能被修改或删除了，箭头可能与当时不同。',
    steps: '技能的步骤',
    noOutput: '没有输出',
    aside: (state) => `（${state}）`,
    step: (id) => `步骤 ${id}`,
    startOf: (count) => `共 ${whole(count)} 个字符，只显示开头`,
  },
);
