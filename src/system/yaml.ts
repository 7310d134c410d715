import { type Document, isScalar, Lexer, parseDocument, type SchemaOptions, visit, YAMLError } from 'yaml';
import { InputError, messageOf } from './errors.js';
import { currentLanguage, t } from './language.js';
import { FENCE } from './markdown.js';

/** The parser takes a few hundred bytes for each token, and time that grows with the square of the aliases. */
const MAX_TOKENS = 3_000_000;
const MAX_ALIASES = 10_000;
const MAX_DEPTH = 100;
/** In characters, with every alias written out. */
const MAX_EXPANSION = 64 * 1024 * 1024;
/** Added to the size for each value, on top of its text. */
const VALUE_SIZE = 16;

/** Mistakes in pasted text that YAML's own errors do not explain, each with its fix. */
const COMMON_MISTAKES: [RegExp, () => string][] = [
  [new RegExp(`^${FENCE}`), () => t`Remove the Markdown fence round the text.`],
  [/^\s*\/[/*]/, () => t`Start a comment with #, in JSON too.`],
  [/^[\s-]*[\w-]+：/, () => t`Its colon is full-width. Type ": " instead.`],
  [/[\u00a0\u3000]/, () => t`It has a no-break or full-width space. Type an ordinary one.`],
];

/** The parser's own messages are in English only. */
const CHINESE_ERRORS: Partial<Record<YAMLError['code'], string>> = {
  BAD_DQ_ESCAPE: '的双引号里有无效的反斜杠转义',
  BAD_INDENT: '的缩进不对，或前面的括号没有闭合',
  BAD_SCALAR_START: '的值以保留字符开头，需要加引号',
  BLOCK_AS_IMPLICIT_KEY: '的值里有冒号却没有加引号，或下一行的缩进不对',
  MISSING_CHAR: '缺少引号、冒号、逗号或空格之类的字符',
  MULTILINE_IMPLICIT_KEY: '的键后面缺少冒号和空格',
  MULTIPLE_DOCS: '开始了第二个文档',
  TAB_AS_INDENT: '用了制表符缩进',
  UNEXPECTED_TOKEN: '有多余的内容',
};

const MAX_CACHED_TEXTS = 32;
const MAX_CACHED_LENGTH = 64 * 1024;

/** A reused subagent process parses the same settings and skills for every hop. */
const cache = new Map<string, unknown>();

/** YAML, and so JSON too. `label` names the file in the error. */
export function parseYaml(text: string, label: string): unknown {
  if (text.length > MAX_CACHED_LENGTH) return parseUncached(text, label);
  if (!cache.has(text)) {
    if (cache.size >= MAX_CACHED_TEXTS) cache.clear();
    cache.set(text, parseUncached(text, label));
  }
  return structuredClone(cache.get(text));
}

/** `parseYaml`, but numbers in lists stay text as typed, as in `[3.9, 3.10]` or `[01, 02]`. */
export function parseYamlOfWords(text: string, label: string): unknown {
  return parseUncached(text, label, (document) =>
    visit(document, {
      Seq(_, { items }) {
        for (const item of items) if (isScalar(item) && typeof item.value === 'number') item.value = item.source;
      },
    }),
  );
}

/** Every key and value but null is text as typed, as `3.10` and `true` are. Writing quotes what others would misread. */
export const ALL_TEXT: SchemaOptions = { schema: 'failsafe', customTags: ['null'], compat: 'core', merge: false };

export function parseYamlOfText(text: string, label: string): unknown {
  return parseUncached(text, label, undefined, ALL_TEXT);
}

function parseUncached(
  text: string,
  label: string,
  adjust?: (document: Document) => void,
  schema?: SchemaOptions,
): unknown {
  try {
    checkTokens(text, label);
    const document = parseDocument(text, { merge: true, logLevel: 'error', uniqueKeys: false, ...schema });
    if (document.errors[0]) throw document.errors[0];
    checkKeys(document, text);
    adjust?.(document);
    const value: unknown = document.toJS({ maxAliasCount: MAX_ALIASES + 1 });
    checkExpansion(value, label);
    return value;
  } catch (error) {
    if (error instanceof InputError) throw error;
    const position = error instanceof YAMLError ? error.linePos?.[0].line : undefined;
    const line = (position && text.split('\n', position).at(-1)) || '';
    const cure = COMMON_MISTAKES.find(([mistake]) => mistake.test(line.slice(0, 200)))?.[1]() ?? t`Mend that line.`;
    throw new InputError(t`${label}: is not valid YAML: ${summaryOf(error)}. ${cure}`, { cause: error });
  }
}

function summaryOf(error: unknown): string {
  if (error instanceof YAMLError && error.linePos && currentLanguage() === 'zh') {
    const [{ line, col }] = error.linePos;
    return `第 ${line} 行第 ${col} 列${CHINESE_ERRORS[error.code] ?? '有语法错误'}`;
  }
  const [summary = ''] = messageOf(error).split('\n');
  return summary.replace(/:$/, '');
}

function checkTokens(text: string, label: string): void {
  let [tokens, aliases, depth] = [0, 0, 0];
  for (const token of new Lexer().lex(text)) {
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    if (depth > MAX_DEPTH) throw tooDeep(label);
    if (++tokens > MAX_TOKENS) throw new InputError(t`${label}: has more than ${MAX_TOKENS} YAML tokens. Split it.`);
    if (token.startsWith('*') && ++aliases > MAX_ALIASES) {
      throw new InputError(t`${label}: has more than ${MAX_ALIASES} aliases. Write some of them out.`);
    }
  }
}

/** Rejects duplicate keys. The library's own check takes quadratic time. */
function checkKeys(document: Document, text: string): void {
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) {
          throw new Error(t`Map keys must be unique at line ${text.slice(0, key.range?.[0]).split('\n').length}`);
        }
        seen.add(key.value);
      }
    },
  });
}

/** Limits the size and depth with aliases expanded. The depth limit also stops circular aliases. */
function checkExpansion(root: unknown, label: string): void {
  let size = 0;
  function measure(value: unknown, depth: number): void {
    size += VALUE_SIZE + (typeof value === 'string' ? value.length : 0);
    if (depth > MAX_DEPTH) throw tooDeep(label);
    if (size > MAX_EXPANSION) throw new InputError(t`${label}: is over 64 MB with its aliases written out. Split it.`);
    if (typeof value === 'object') for (const inner of Object.values(value ?? {})) measure(inner, depth + 1);
  }
  measure(root, 0);
}

function tooDeep(label: string): InputError {
  return new InputError(t`${label}: nests more than ${MAX_DEPTH} levels deep. Flatten it.`);
}
