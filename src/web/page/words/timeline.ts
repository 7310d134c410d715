import { counted, listed, whole } from '../format.js';
import { phrases } from '../language.js';

export const words = phrases(
  {
    timeline: 'Timeline',
    failed: 'Failed',
    unfinished: 'Unfinished',
    notStarted: 'Not started',
    noHops: 'No hop has started yet. Each one will be a bar here, with its steps.',
    legend: 'Wide bars are hops, and the thin ones under them are steps.',
    hop: (hop: number) => `Hop ${hop}`,
    span: (label: string, source: string | undefined, ending: string, time: string, start: string) =>
      `${label}${source ? ` of ${source}` : ''}: ${ending.toLowerCase()}, ${time} from ${start}`,
    pauses: (times: string[]) => `Hatched: ${counted(times.length, 'pause')} of ${listed(times)}, drawn short.`,
  },
  {
    timeline: '时间线',
    failed: '失败',
    unfinished: '未完成',
    notStarted: '尚未开始',
    noHops: '还没有开始执行。之后每一跳及其步骤都会在这里画成横条。',
    legend: '每个粗条是一跳（子代理的一次执行），下面的细条是步骤。',
    hop: (hop) => `第 ${hop} 跳`,
    span: (label, source, ending, time, start) =>
      `${label}${source ? `（${source}）` : ''}：${ending}，${start} 开始，用时 ${time}`,
    pauses: (times) => `斜线部分是 ${whole(times.length)} 段停顿（${listed(times)}），已缩短显示。`,
  },
);
