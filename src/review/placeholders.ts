export interface TextSpan {
  start: number;
  end: number;
}

/** JSDoc types, which are not placeholders. `{number}` and `{date}` are left out because they often are. */
const TYPE = String.raw`(?:string|object|array|boolean|regexp|function|promise|\w{0,9}buffer)\}`;

/** One Latin or Greek letter in braces is a set or a variable. */
const NAME = String.raw`(?!${TYPE})(?:\p{Script=Han}|\p{L}[\p{L}\p{N}_])[\p{L}\p{N}_ '’.-]{0,40}`;

/** Not after a letter, `$`, `\` or the like, as in `\frac{ab}` or `${home}`, and not a part of a path. */
const IN_BRACES = String.raw`(?<![A-Za-z\d$\\/_^}{=@#%])(?:\{\{ ?${NAME}\}\}|\{${NAME}\}|｛${NAME}｝)(?!/[\w{])`;

/** Square brackets have many other uses, so only the blanks of a form letter count, and never a link. */
const BLANKS = [
  String.raw`(?:your|insert|recipient|sender)(?:['’]s)? [\p{L}'’ /]{1,40}`,
  `(?:(?:company|customer|client|product|manager)(?:['’]s)? )?name`,
  'date',
  String.raw`(?:[你您]的|请?(?:在此)?(?:填写|填入|插入))\p{Script=Han}{1,12}`,
  '(?:收件人|发件人|客户|公司|产品|对方)?(?:姓名|名称|名字)',
  '日期',
];
const IN_BRACKETS = String.raw`(?<![\w\]])\[(?:${BLANKS.join('|')})\](?![(\[]|: ?\ue000)`;

const PLACEHOLDER = new RegExp(`${IN_BRACES}|${IN_BRACKETS}`, 'giu');

const WANTS_BLANKS =
  /占位符|(?:写|生成|创建|做|设计|给|要).{0,30}模[板版]|\bplaceholders?\b|\b(?:write|create|make|draft|design|give|need|generate)\b.{0,60}\btemplates?\b/i;
const REFUSES_BLANKS =
  /(?:不要|不用|不含|不能|不得|别|没有|避免|填).{0,8}(?:占位符|模[板版])|\b(?:no|not|don['’]t|without|avoid|fill|replace)\b.{0,24}\b(?:placeholder|template)/i;

/** The placeholders in some prose, except those that the request asks for or contains. */
export function findPlaceholders(prose: string, request: string): TextSpan[] {
  const isRefused = REFUSES_BLANKS.test(request);
  if (!isRefused && WANTS_BLANKS.test(request)) return [];
  return [...prose.matchAll(PLACEHOLDER)]
    .filter(([blank]) => isRefused || !request.includes(blank))
    .map(({ 0: blank, index }) => ({ start: index, end: index + blank.length }));
}
