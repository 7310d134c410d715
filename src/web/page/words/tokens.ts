import { counted, whole } from '../format.js';
import { phrases } from '../language.js';

export const words = phrases(
  {
    tokens: 'Tokens',
    modelCalls: 'Model calls',
    cost: 'Cost',
    hops: 'Hops',
    timeAtWork: 'Time at work',
    subtask: 'Subtask',
    share: 'Share of the most',
    calls: 'Calls',
    time: 'Time',
    cap: (amount: string) => `of ${amount}`,
    callCount: (count: number) => counted(count, 'call'),
    estimated: (count: number) => `~ marks an estimate: the server gave no token count for ${counted(count, 'call')}.`,
    overhead: (count: string) => `Planning and the report took ${count} tokens more.`,
  },
  {
    tokens: 'Token 用量',
    modelCalls: '模型调用',
    cost: '费用',
    hops: '跳数',
    timeAtWork: '执行用时',
    subtask: '子任务',
    share: '相对最高用量的比例',
    calls: '调用次数',
    time: '用时',
    cap: (amount) => `上限 ${amount}`,
    callCount: (count) => `${whole(count)} 次调用`,
    estimated: (count) => `~ 表示估算：有 ${whole(count)} 次调用，服务器没有报告 token 数。`,
    overhead: (count) => `规划和报告另外用了 ${count} tokens。`,
  },
);
