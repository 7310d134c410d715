import { currentLanguage } from './language.js';

/** Chinese has no space after its punctuation. */
export function joinSentences(sentences: string[]): string {
  if (currentLanguage() !== 'zh') return sentences.join(' ');
  return sentences.reduce((text, next) => (/(^|[。！？”）])$/.test(text) ? text + next : `${text} ${next}`), '');
}

/** Names in a message. `separator` is the English one. */
export function joinNames(names: readonly (string | number)[], separator = ', '): string {
  return names.join(currentLanguage() === 'zh' ? '、' : separator);
}

export function joinClauses(clauses: string[], separator = '; '): string {
  return clauses.join(currentLanguage() === 'zh' ? '；' : separator);
}
