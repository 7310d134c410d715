import { counted, whole } from '../format.js';
import { phrases } from '../language.js';

export const words = phrases(
  {
    graph: 'Graph',
    timeline: 'Timeline',
    tokens: 'Tokens',
    report: 'Report',
    stopAll: 'Stop all',
    dependencies: 'Dependency graph',
    find: 'Find a subtask',
    subtask: 'Subtask',
    state: 'State',
    progress: 'Progress',
    now: 'Now',
    failures: 'Failures',
    planned: (time: string) => `planned ${time}`,
    askedBy: (id: string) => `asked for by ${id}`,
    subtasks: (count: number) => counted(count, 'subtask'),
  },
  {
    graph: '依赖图',
    timeline: '时间线',
    tokens: 'Token 用量',
    report: '报告',
    stopAll: '全部停止',
    dependencies: '子任务依赖图',
    find: '查找子任务',
    subtask: '子任务',
    state: '状态',
    progress: '进度',
    now: '当前',
    failures: '失败次数',
    planned: (time) => `规划于 ${time}`,
    askedBy: (id) => `由 ${id} 发起`,
    subtasks: (count) => `${whole(count)} 个子任务`,
  },
);
