export type Intent = 'analysis' | 'generation' | 'coding' | 'decision' | 'planning';

export interface Rating {
  intent: Intent;
  /** 1 to 3 is simple, 4 and 5 middling, 6 to 10 complex. */
  complexity: number;
}

export const SIMPLE_UP_TO = 3;
export const COMPLEX_FROM = 6;
const MANY_SOURCES = 10;

/** English words match whole, so that "plan" is not found in "planet". */
const words = (chinese: string, english: string): RegExp => new RegExp(`${chinese}|\\b(?:${english})\\b`, 'gi');

const ANALYSE = 'analy[sz](?:e[sd]?|is|ing)';
const COMPARE = 'compar(?:e[sd]?|ing|isons?)';

// "Write code" is coding and "write an analysis" is analysis, so generation comes last.
const INTENTS: [Intent, RegExp][] = [
  [
    'coding',
    words(
      '代码|编程|程序|开发|脚本|函数|重构',
      'code|coding|program(?:s|ming)?|develop|scripts?|functions?|refactor|debug|implement',
    ),
  ],
  ['analysis', words('分析|原因|为什么|为何|调研', `${ANALYSE}|reasons?|causes?|why|investigate|research`)],
  [
    'decision',
    words(
      '选择|决定|哪个更?好|比较|对比',
      `choose|choice|decide|decision|which (?:\\w+ ){1,3}(?:better|best)|${COMPARE}|versus|vs`,
    ),
  ],
  ['planning', words('计划|安排|规划', 'plan(?:s|ning)?|schedule|arrange|roadmap|itinerary')],
  ['generation', words('写|生成|创建|翻译|设计', 'write|generate|create|compose|draft|translate|design')],
];

const HARD_SIGNS = [
  words('分析', ANALYSE),
  words('原因', 'reasons?|causes?'),
  words('为什么|为何', 'why'),
  words('比较|对比', COMPARE),
  words('规划', 'plan(?:ning)?|roadmap'),
  words('设计', 'design(?:s|ing)?'),
  words('系统', 'system(?:s|atic|atically)?'),
  words('复杂', 'complex|complicated'),
  words('全面', 'comprehensive(?:ly)?|thorough(?:ly)?'),
  words('详细', 'detailed|in detail|in[- ]depth'),
];
const FURTHER_STEP = words('然后|接着|最后', 'then|afterwards|finally');
const GREETING = /^(你好|您好|谢谢|hi|hello|hey|thanks|thank you)[\s\p{P}]*$/iu;

/**
 * A plain question is 3. Something to make or settle adds 1. The first sign of a hard job adds 2 in its place, and each
 * other sign 1. Further steps, length and sources add more. No model is asked, so a goal always gets the same rating.
 */
export function rateGoal(goal: string, sourceCount = 0): Rating {
  const text = goal.normalize('NFKC').trim();
  const hits = INTENTS.map(([intent, pattern]) => ({ intent, count: text.match(pattern)?.length ?? 0 }));
  const [strongest] = hits
    .slice(0, -1)
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
  const intent = strongest?.intent ?? 'generation';
  if (GREETING.test(text)) return { intent, complexity: 1 };

  const signs = HARD_SIGNS.filter((sign) => text.match(sign)).length;
  const work = signs > 0 ? signs + 1 : Number(hits.some(({ count }) => count > 0));
  const steps = Math.min(2, text.match(FURTHER_STEP)?.length ?? 0);
  const size = Number(Buffer.byteLength(text) > 400) + Number(sourceCount > 1);
  const floor = sourceCount > MANY_SOURCES ? COMPLEX_FROM : 1;
  return { intent, complexity: Math.min(10, Math.max(floor, SIMPLE_UP_TO + work + steps + size)) };
}
