import { counted, whole } from '../format.js';
import { phrases } from '../language.js';

export const words = phrases(
  {
    source: 'Source',
    empty: 'It is empty so far.',
    leftOut: (count: number) =>
      `Left out here and in the report: ${counted(count, 'replaced or half-written unit')}. Source has all.`,
    image: (text: string) => `[image: ${text}]`,
  },
  {
    source: '原文',
    empty: '暂时还没有内容。',
    leftOut: (count) => `有 ${whole(count)} 个单元已被替换或没有写完，这里和报告都不计入。全部内容见“原文”。`,
    image: (text) => `[图片：${text}]`,
  },
);
