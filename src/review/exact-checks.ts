export interface Flaw {
  kind: 'empty' | 'placeholder' | 'question';
  /** The offending words. */
  text: string;
}

const FENCED = /(`{3,}|~{3,}|\$\$)[\s\S]*?(?:\1|$)/g;
const CODE = /`[^`\n]+`|^(?: {4}|\t)(?!\s*(?:[-*+]|\d+\.) ).*$/gm;
const QUOTATION = /"[^"\n]*"|“[^”\n]*”|‘[^’\n]*’|「[^」\n]*」|『[^』\n]*』|^ {0,3}>.*$/gm;

/** `{name}` and `{{客户名称}}`, but not `${x}`, `\frac{a}`, `/users/{id}`, `{"a": 1}` or `{ a, b }`. */
const PLACEHOLDER =
  /(?<![A-Za-z\d$\\/_^}{])(?:\{\{ ?\p{L}[\p{L}\p{N}_ .-]{0,40}\}\}|\{\p{L}[\p{L}\p{N}_ -]{0,40}\}|｛\p{L}[\p{L}\p{N}_ -]{0,40}｝)/u;

const ASKS_FOR_MORE = new RegExp(
  [
    '请[你您]?(?:先|再)?(?:提供|补充|告诉我)',
    '[你您](?:可以|能否?|能不能|可否)告诉我',
    '能否(?:提供|告诉我)',
    '我(?:还)?需要(?:了解|知道)?更多的?(?:信息|细节|资料)',
    '\\bplease (?:provide|tell me|specify|clarify|give me more)',
    '\\b(?:can|could|would) you (?:please )?(?:tell me|provide|clarify|specify|give me more|share more)',
    "\\bI(?: would|['’]d|['’]ll| will)? need (?:some |a bit )?(?:more|additional|further) (?:information|details|context)",
  ].join('|'),
  'i',
);

/** What is wrong with an answer beyond doubt. Braces in code, and questions that are only quoted, are not faults. */
export function findFlaws(answer: string): Flaw[] {
  if (!answer.trim()) return [{ kind: 'empty', text: '' }];
  const prose = answer.replace(FENCED, ' ').replace(CODE, ' ');
  const placeholder = PLACEHOLDER.exec(prose)?.[0];
  const question = ASKS_FOR_MORE.exec(prose.replace(QUOTATION, ' '))?.[0];
  return [
    ...(placeholder ? [{ kind: 'placeholder', text: placeholder } as const] : []),
    ...(question ? [{ kind: 'question', text: question } as const] : []),
  ];
}

export function describeFlaw({ kind, text }: Flaw): string {
  if (kind === 'empty') return 'The answer is empty.';
  return kind === 'placeholder' ? `It has an unfilled placeholder: ${text}` : `It asks the user for more: "${text}"`;
}
