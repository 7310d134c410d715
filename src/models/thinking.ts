const OPENING = /<think(?:ing)?>/;
const CLOSING = /<\/think(?:ing)?>/;
/** Alone on its line, before a blank one. JSON cannot hold a bare line break, so this is never within a string. */
const CLOSING_LINE = /(?<=\n)<\/think(?:ing)?>(?=\n\n)/;
/** Not in backticks or quotation marks, where it is a word of the answer. */
const BARE_CLOSING = /<\/think(?:ing)?>(?<![`"'“‘]<\/think(?:ing)?>(?=[`"'”’]))/;

/**
 * A reply without the thinking that leads it. Some chat templates write the opening tag into the prompt, so a closing
 * tag alone ends thinking too. A pair of tags further on is part of the answer, and stays.
 * `mayRepeatTag` says whether the model was shown a closing tag, as in a page about thinking models.
 */
export function withoutThinking(reply: string, mayRepeatTag: (tag: RegExp) => boolean = () => true): string {
  const text = reply.trimStart();
  const opening = text.search(OPENING);
  if (opening !== 0 && !CLOSING.test(text)) return reply;
  const closing = (opening === 0 ? CLOSING : mayRepeatTag(CLOSING) ? CLOSING_LINE : BARE_CLOSING).exec(text);
  if (!closing) return opening === 0 ? '' : reply;
  return opening > 0 && opening < closing.index ? reply : text.slice(closing.index + closing[0].length).trimStart();
}
