import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isUrl } from '../sources/source.js';
import { InputError, messageOf } from '../system/errors.js';
import { t } from '../system/language.js';
import { isFence, LIST_MARKER } from '../system/markdown.js';
import { readText } from '../system/read.js';
import { clip } from '../system/text.js';
import { expandHome } from '../workspace/paths.js';
import type { ExpandedSubtask } from './for-each.js';
import { expandSource } from './sources.js';

const MAX_LIST_BYTES = 8 * 1024 * 1024;
const MAX_LINE_LENGTH = 10_000;
const PROBLEMS_NAMED = 20;

/** Front matter and HTML comments. */
const HIDDEN = /^---\n[\w-]+:[^\n]*\n(?:[^\n]+\n){0,100}?---\n|<!--(?:(?!<!--).)*?-->/gs;
const NO_ENTRY = /^(?:[#＃;]|\/\/|[\s|:=*_-]*$)/;
const BULLET = new RegExp(String.raw`^(?:>\s*)*${LIST_MARKER}?(?:\[[ xX]\]\s+)?`, 'u');
const REMARK = /\s+(?:[#＃]|\/\/).*|~~[^~]+~~/g;
const LINK = /(!?)\[(?:[^[\]]|\[[^[\]]*\])*\]\(\s*(?:<([^<>]+)>|((?:[^()"]|\([^()]*\))+?))(?:\s+"[^"]*")?\s*\)/g;
const URL_IN_TEXT = /(?:https?|file):\/\/[^\s<>"`|“”「」，。；、（）]+/gi;
const LOOKS_LIKE_PATH = /^\S*[/\\]|\.[A-Za-z]\w{0,4}$/;

/** Reads an informal list of sources as unique URLs and absolute paths. Paths are relative to the list's folder. */
export function readSourceList(path: string, from = '.'): string[] {
  const file = resolve(from, expandHome(path));
  const folder = dirname(file);
  const text = readText(file, MAX_LIST_BYTES).replace(HIDDEN, (hidden) => hidden.replace(/.+/g, ''));
  const sources = new Map<string, string>();
  const problems: string[] = [];
  for (const [index, line] of text.split('\n').entries()) {
    try {
      if (line.length > MAX_LINE_LENGTH) throw new InputError(t`is too long. Put each source on a line of its own.`);
      const isAtTop = sources.size + problems.length === 0;
      const row = /\.csv$/i.test(file) || /^[^?]*[,;]"?https?:/.test(line) ? withTabs(line) : line;
      for (const entry of entriesOf(row.replace(/\p{Cf}/gu, '').trim(), folder, isAtTop)) {
        const source = located(entry, folder);
        // Links to two places in one page fetch the same text, which would be paid for and counted twice.
        const page = isUrl(source) ? source.replace(/#.*/, '') : source;
        if (!sources.has(page)) sources.set(page, source);
      }
    } catch (error) {
      if (problems.push(t`line ${index + 1}: ${messageOf(error)}`) === PROBLEMS_NAMED) break;
    }
  }
  if (problems.length > 0) throw InputError.listing(t`${file} needs mending`, problems);
  if (sources.size === 0) throw new InputError(t`${file}: names no source. Put a URL or a path on each line.`);
  return [...sources.values()];
}

/** A subtask with the entries of its `sources_from` among its `sources`. Its own come last, so that a `mark` holds. */
export function withListedSources(
  { sources_from: lists, ...subtask }: ExpandedSubtask,
  folder: string,
  onProblem: (problem: string) => void,
): ExpandedSubtask {
  if (!lists) return subtask;
  const listed = lists.flatMap((list) => {
    try {
      return readSourceList(list, folder).map((source) => ({ source }));
    } catch (error) {
      onProblem(messageOf(error).replaceAll('\n', '\n  '));
      return [];
    }
  });
  return { ...subtask, sources: [...listed, ...(subtask.sources ?? [])] };
}

/** A spreadsheet's row, whose commas would otherwise pass for part of a URL. */
function withTabs(row: string): string {
  return row.replace(/"([^"]*)"|[,;]/g, (_separator, cell?: string) => cell ?? '\t');
}

function entriesOf(line: string, folder: string, isAtTop: boolean): string[] {
  const exists = (name: string): boolean => name !== '' && existsSync(resolve(folder, expandHome(name)));
  if (NO_ENTRY.test(line) || isFence(line)) return [];
  // A file's own name may look like a bullet or a remark.
  const whole = [line, line.replace(BULLET, '')].find(exists);
  if (whole) return [whole];

  const content = line.replace(BULLET, '');
  const links = [...content.replace(/~~[^~]+~~/g, '').matchAll(LINK)];
  const rest = content.replace(LINK, '\0').replace(REMARK, '').trim();
  // A link inside a remark is not wanted, nor is an image or a place in the list itself.
  const targets = links
    .slice(0, rest.split('\0').length - 1)
    .flatMap(([, image, angled, plain = '']) => (image || plain.startsWith('#') ? [] : (angled ?? plain)))
    .map((target) => (/^\w+:\/\//.test(target) || exists(target) ? target : decodeURI(target.replace(/#.*/, ''))));
  const urls = (rest.match(URL_IN_TEXT) ?? []).map(withoutPunctuation);
  if (links.length + urls.length > 0 || !rest) return [...targets, ...urls];

  const name = rest.replace(/[,;]+$/, '').replace(/^["'`“‘<](.*)["'`”’>]$/, '$1');
  const labelled = name
    .split(/\t+|\s[-–—]\s|:\s|：|\|/)
    .map((part) => part.trim())
    .find((part) => LOOKS_LIKE_PATH.test(part) && exists(part));
  if (exists(name)) return [name];
  if (labelled) return [labelled];
  if (/^www\./i.test(name)) throw new InputError(t`"${clip(name, 80)}" is not a whole URL. Put https:// before it.`);
  if (LOOKS_LIKE_PATH.test(name)) return [name];
  // A title, or a heading over some of the entries.
  if ((isAtTop && content === line) || /[:：]\**$|^\*\*.*\*\*$/.test(name)) return [];
  throw new InputError(
    t`"${clip(name, 80)}" is no URL, file or folder. Correct it or, if it is a remark, put # before it.`,
  );
}

/** What ends the sentence around a URL is not part of it, but the bracket of `Gion_(Kyoto)` is. */
function withoutPunctuation(url: string): string {
  const bare = url.replace(/[.,;:!?'*]+$/, '');
  const opening = { ')': '(', ']': '[' }[bare.at(-1) ?? ''];
  const isUnpaired = opening && bare.split(opening).length < bare.split(bare.at(-1) ?? '').length;
  return isUnpaired ? withoutPunctuation(bare.slice(0, -1)) : bare;
}

/** Resolves an entry. It is expanded only to check it, so that an error can give the line number. */
function located(entry: string, folder: string): string {
  const source = /^file:/i.test(entry) ? fileURLToPath(entry) : entry;
  expandSource(source, folder);
  return isUrl(source) ? source : resolve(folder, expandHome(source));
}
