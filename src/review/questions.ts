import { withoutMarker } from '../system/markdown.js';
import { hide } from './literals.js';
import type { TextSpan } from './placeholders.js';

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'im');

const QUOTATION =
  /"[^"\n]{0,600}"|“[^“”\n]{0,600}”|‘[^\n]{0,600}?’(?![a-z])|「[^」\n]{0,600}」|『[^』\n]{0,600}』|(?<!\w)'[^\n]{0,600}?'(?!\w)|^ {0,3}>.*|^[-*# ]*(?:Q\d*|问)[:：].*/gm;
const SENTENCE = /(?=\S)[^\n]+?(?:[。！？]+|[.!?](?=[*_]{0,3}\s)|$)[*_]*/gm;

const NEEDS_MORE = [
  '我(?:还|可能)?需要(?:[你您]提供|(?:了解|知道)?更多的?.{0,4}(?:信息|细节|资料|背景|数据))',
  "\\bI(?: would|['’]d|['’]ll| will)? (?:still )?(?:need|require) (?:some |a bit |a little |a few )?(?:more|additional|further) (?:info|detail|context|data)",
];

const ASKS = anyOf(
  ...NEEDS_MORE,
  '(?<![申邀聘])(?:请|麻烦)[你您]?(?:先|再)?(?:(?:向我)?提供(?![商者方])|告诉我|告知我|补充.{0,6}(?:信息|细节|资料|说明|背景))',
  '[你您](?:可以|能否?|能不能|可否|方便)告诉我',
  '(?:^|[，,]|请问|[你您])(?:能否|可否|能不能)(?:提供|告诉我)',
  '[你您](?:可以|能)提供.{0,40}[吗？?]',
  '\\b(?:please|kindly) (?:provide|tell me|specify|clarify|(?:give|send) me|share (?:more|the|your|some)|let me know (?:which|what|where|who|more))\\b',
  '\\b(?:can|could|would) you (?:please )?(?:tell me|provide|clarify|specify|give me|share)\\b',
);

/** A request about the model's own task. It counts even inside a letter or a translation. */
const ABOUT_THE_JOB = anyOf(
  ...NEEDS_MORE,
  '(?:需要|想要?|要)我?(?:翻译|润色|改写)的|我才能|(?:以便|这样)我(?!们|司|方).{0,6}(?:写|翻译|[为帮][你您])',
  "\\byou(?:['’]d| would)? (?:like|want|need) (?:me to|translated|to translate)",
  '\\bso (?:that )?I can (?:write|draft|translate|tailor|personali[sz]e|customi[sz]e|help)',
);

/** Advice on what to hand to someone else: "At the desk, please provide your passport." */
const ON_AN_OCCASION = /^[* ]*(?:(?:when|at|during|upon|on arrival)\b[^,]*,\s*please|[^，我]*(?<![同暂])时，?请)/i;

/** Requests whose answer may rightly hold questions: translations, rewrites, forms and the like. */
const RELAYS = anyOf(
  '翻译|译成|润色|改写|校对|[英中日]文怎么说|问卷|表单|话术|对话|台词|例句|面试[题问]|问题清单|常见问题|索要|索取|催[要交]',
  '(?:写|起草|拟).{0,40}(?:询问|(?:请|让|要求).{1,12}(?:提供|补充|告知))',
  '\\b(?:translate|rewrite|rephrase|proofread|how (?:do you|do I|to) (?:say|ask)|questionnaire|dialogue|FAQs?)\\b',
  '\\b(?:write|draft|compose|create|list|give|suggest)\\b.{0,80}\\b(?:ask(?:s|ing)?|request(?:s|ing)|questions|form)\\b',
);

const WANTS_A_LETTER = /邮件|封.{0,8}信|函|通知|公告|短信|回复|\b(?:e-?mail|letter|message|notice|reply|memo)\b/i;
const SALUTATION =
  /^[*# ]*(?:(?:subject|主题)[*]*[:：].*|(?:dear|尊敬的|亲爱的|各位).{1,40}|(?:hi|hello) [^,\n]{1,30},|.{1,12}[，,][你您]好[：:！!]?)$/im;
const END_OF_LETTER =
  /^[* ]*(?:(?:(?:best|kind|warm) )?regards|(?:yours )?sincerely|yours \w+|best|thanks|此致|敬礼|祝好|顺颂.{2})[,，!！*\s]*$/im;

/** The sentences of some prose that ask the user for more. `from` is where the asking begins. */
export function findQuestions(prose: string, request: string): (TextSpan & { from: number })[] {
  const unquoted = prose.replace(QUOTATION, hide);
  const letter = WANTS_A_LETTER.test(request) ? letterIn(unquoted) : undefined;
  const isRelayed = !letter?.isSigned && RELAYS.test(request);
  return [...unquoted.matchAll(SENTENCE)].flatMap(({ 0: sentence, index: start }) => {
    const asking = ASKS.exec(sentence);
    if (!asking) return [];
    const isInLetter = letter && start >= letter.start && start < letter.end;
    const isForOthers = isInLetter || isRelayed || ON_AN_OCCASION.test(withoutMarker(sentence));
    if (isForOthers && !ABOUT_THE_JOB.test(sentence)) return [];
    return [{ start, end: start + sentence.length, from: start + asking.index }];
  });
}

/** The span of a letter in the text. Its questions are for its recipient, not for the user. */
function letterIn(text: string): (TextSpan & { isSigned: boolean }) | undefined {
  const start = text.search(SALUTATION);
  if (start < 0) return undefined;
  const body = text.slice(start);
  const signOff = body.search(END_OF_LETTER);
  const length = signOff < 0 ? body.search(/\n-{3,}\r?\n|$/) : signOff;
  return { start, end: start + length, isSigned: signOff >= 0 };
}
