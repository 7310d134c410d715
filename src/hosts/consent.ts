const QUESTION = /[?吗嘛呢]|什么|怎么|多少|是否|^(should|shall|can|could|would|will|is|are|does|what|why|how)\b/;
const HOLDING_BACK =
  /[不别没勿否]|等|先|再|但|如果|取消|算了|暂|稍|明天|n['’]t\b|\b(no|nope|not|never|dont|cannot|wait|hold|stop|cancel|but|if|unless|until|after|before|first|later|tomorrow|maybe|except|only|without)\b/;
/** These hold a negation and mean yes. */
const IDIOMS = /没问题|没错|不错|\bno problem\b/g;
/** A whole clause, because 好 also starts 好贵. */
const YES_IN_CHINESE =
  /^(?:那就?|请|现在|嗯)*(?:(?:好的?|行|可以|是的?|确认|同意|批准|开始|执行|启动|继续|ok)[吧了啊 ]*)+$/;
const YES_IN_ENGLISH =
  /^(?:please |let['’]?s )?(?:go$|y$|(?:yes|yeah|yep|ok|okay|sure|(?:i )?approved?|agreed|confirm(?:ed)?|go ahead|proceed|start|run (?:it|them)|do it|(?:looks|sounds) good|lgtm)\b)/;

/**
 * Whether the user's quoted words approve a spawn. In doubt they do not: asking again costs a turn, and a wrong yes
 * costs money. So a question, a negation or a condition is never one.
 */
export function isGoAhead(words: string): boolean {
  const text = words.normalize('NFKC').toLowerCase().replace(IDIOMS, 'ok').trim();
  if (QUESTION.test(text) || HOLDING_BACK.test(text)) return false;
  const clauses = text.split(/[,.!;。、~"“”「」\n]/).map((clause) => clause.trim());
  return clauses.some((clause) => YES_IN_CHINESE.test(clause) || YES_IN_ENGLISH.test(clause));
}
