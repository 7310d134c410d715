import { t } from '../../system/language.js';
import { decodeText } from '../formats/text.js';
import type { ReadContext } from '../reader.js';

/** The text of a CSV, TSV or JSON Lines file. */
export function tableText(bytes: Uint8Array, context: ReadContext): string {
  const text = withoutFence(decodeText(bytes, context));
  if (/^\s*<(!doctype html|html)/i.test(text)) throw new Error(t`is a web page, not a table. Give the raw file.`);
  return text;
}

/** A table that was copied from a chat may be in a code fence. Its first line is left blank, so the rows keep their numbers. */
function withoutFence(text: string): string {
  return text.startsWith('```') ? text.replace(/^```\w*(?=[\r\n])/, '').replace(/[\r\n]```\s*$/, '') : text;
}
