import { expect, test } from 'vitest';
import { rateGoal } from '../../src/planner/complexity.js';

test.each([
  ['今天天气怎么样', 'generation', 3],
  ['帮我写一封道歉邮件', 'generation', 4],
  ['帮我分析销售下滑的原因', 'analysis', 6],
  ["What's the weather like today?", 'generation', 3],
  ['Write an apology email for me', 'generation', 4],
  ['Analyze the reasons for the drop in sales', 'analysis', 6],
  ['ANALYSE WHY SALES FELL', 'analysis', 6],
  ['为什么天是蓝的？', 'analysis', 5],
  ['帮我写程序读取 CSV', 'coding', 4],
  ['Write a script that renames photos', 'coding', 4],
  ['这两款手机哪个好', 'decision', 4],
  ['Which laptop is better?', 'decision', 4],
  ['安排下周的会议', 'planning', 4],
  ['全面详细地规划三天的京都行程', 'planning', 7],
  ['How far away is that planet, because I am curious?', 'generation', 3],
  ['你好！', 'generation', 1],
  ['全面详细地分析并比较两个复杂系统的设计，然后说明原因', 'analysis', 10],
])('%s is %s, %i', (goal, intent, complexity) => {
  expect(rateGoal(goal)).toEqual({ intent, complexity });
});

test('more than ten sources make any goal complex', () => {
  expect([1, 2, 10, 11].map((sources) => rateGoal('List the places', sources).complexity)).toEqual([3, 4, 4, 6]);
});
