import { t } from '../system/language.js';
import { httpUrl, variableName } from '../workspace/setting-shapes.js';

const LEAST_WINDOW = 1000;

/** Reads `8192`, `8,192` or `8k`. A `k` is 1,000, as a window that is set too large cuts prompts. */
export function tokensIn(answer: string): number {
  const [, digits, k] = /^(\d+(?:[,_ ]\d{3})*|\d+\.\d+(?= ?k)) ?(k?)$/i.exec(answer) ?? [];
  return Math.round(Number(digits?.replace(/[,_ ]/g, '')) * (k ? 1000 : 1));
}

/** For each question of `init`, what is wrong with an answer, so that it is asked again. */
export const PROBLEM_WITH = {
  address(answer: string) {
    if (!httpUrl.safeParse(answer).success) return t`Type an address that starts with http:// or https://.`;
    return /\/\/[^/]*@|\?/.test(answer) ? t`Leave out the password or the query, which would be saved.` : undefined;
  },
  model: (answer: string) => (answer ? undefined : t`Type the name that the server knows it by.`),
  variable: (answer: string) =>
    variableName.safeParse(answer).success ? undefined : t`Type the name of a variable, such as OPENAI_API_KEY.`,
  window(answer: string) {
    const tokens = tokensIn(answer);
    if (Number.isSafeInteger(tokens) && tokens >= LEAST_WINDOW) return undefined;
    return t`Type a number of ${LEAST_WINDOW} or more, such as 8192 or 8k.`;
  },
};
