/** `<think>` and `<thinking>`, with or without a vendor's prefix, Mistral's `[THINK]` and Kimi's `◁think▷`. */
const tag = (slash: string): string => `(?:<${slash}(?:\\w+:)?think(?:ing)? ?>|\\[${slash}THINK\\]|◁${slash}think▷)`;

const OPENING = new RegExp(tag(''), 'i');
const CLOSING = new RegExp(tag('/'), 'i');
/** Alone on its line, before a blank one. JSON cannot hold a bare line break, so this is never within a string. */
const CLOSING_LINE = new RegExp(`(?<=\\n)${tag('/')}(?=\\n\\n)`, 'i');
/** Not in backticks or quotation marks, where it is a word of the answer. */
const BARE_CLOSING = new RegExp(`${tag('/')}(?<![\`"'“‘]${tag('/')}(?=[\`"'”’]))`, 'i');
/** Each block costs a pass over the reply, and a model that is stuck can write thousands. */
const MAX_BLOCKS = 20;

/**
 * A reply without the thinking that leads it. Some chat templates write the opening tag into the prompt, so a closing
 * tag alone ends thinking too. A pair of tags further on is part of the answer, and stays.
 * `mayRepeatTag` says whether the model was shown a closing tag, as in a page about thinking models.
 */
export function withoutThinking(reply: string, mayRepeatTag: (tag: RegExp) => boolean = () => true): string {
  let rest = reply;
  for (let blocks = 0; blocks < MAX_BLOCKS; blocks++) {
    const text = rest.trimStart();
    const opening = text.search(OPENING);
    if (opening !== 0 && !CLOSING.test(text)) break;
    const closing = (opening === 0 ? CLOSING : mayRepeatTag(CLOSING) ? CLOSING_LINE : BARE_CLOSING).exec(text);
    if (!closing) return opening === 0 ? '' : rest;
    if (opening > 0 && opening < closing.index) break;
    rest = text.slice(closing.index + closing[0].length).trimStart();
  }
  return rest;
}
