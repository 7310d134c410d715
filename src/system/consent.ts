const MAX_REPLY_LENGTH = 300;
const QUESTION = /\?|^(can|may|is|are|do (?!it|so)|shall|should)\b/;

const YES = phrases(
  '没问题|没错|不错|好的?|可以|是的?|我?(?:确认|同意|批准|允许)|开始|执行|启动|继续|运行|行',
  'no problem|yes|yeah|yep|y|ok|okay|sure|(?:i )?(?:approved?|agreed?|confirm(?:ed)?|allow(?:ed)?)',
  'go(?: ahead| on)?|proceed|continue|start|begin|launch|spawn|run|do (?:it|so)|(?:looks|sounds) (?:good|fine|great|right)|lgtm',
);

/** Words that may accompany an approval without changing its meaning. */
const FILLERS = phrases(
  '(?:按照?)?(?:这个|该|此)?(?:计划|方案)|子?任务|全部|现在|立即|马上|直接|谢谢|[那就请嗯都吧了啊啦呀]',
  "please|let['’]?s|you (?:can|may)|thanks|thank you|now|right away|and|then|with|for|as planned|to me",
  'it|them|all|both|the|this|that|these|plan|project|job|work|(?:sub)?(?:tasks?|agents?)|good|great|fine|perfect',
);

/**
 * Whether the user's quoted words approve a spawn. In doubt they do not: asking again costs a turn, and a wrong yes
 * costs money. So every word must be one that we know, and "OK, do it yourself" approves nothing.
 */
export function isGoAhead(words: string): boolean {
  if (words.length > MAX_REPLY_LENGTH) return false;
  const text = words
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s,.!;。、~"“”「」\p{Pd}👍]+/gu, ' ')
    .trim();
  const rest = text.replace(YES, ' ');
  return !QUESTION.test(text) && rest !== text && !rest.replace(FILLERS, '').trim();
}

/** Matches any of the patterns, but never a part of a Latin word. */
function phrases(...patterns: string[]): RegExp {
  return new RegExp(`(?:(?<![a-z])|(?![a-z]))(?:${patterns.join('|')})(?:(?<![a-z])|(?![a-z]))`, 'gu');
}
