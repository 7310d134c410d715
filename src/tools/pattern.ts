import { type Context, createContext, Script } from 'node:vm';
import { codeOf, Fault, messageOf } from '../system/errors.js';
import { t } from '../system/language.js';
import { clip } from '../system/text.js';

/**
 * A global, multiline regular expression. Python's `(?i)` at the start, `(?P<name>` and `(?P=name)` work, since models
 * write them. A bad one is a permanent `Fault`.
 */
export function compilePattern(pattern: string): RegExp {
  const [inline = '', letters = ''] = /^\(\?([imsu]+)\)/.exec(pattern) ?? [];
  const flags = [...new Set(`gm${letters.replaceAll('u', '')}`)].join('');
  // Escapes and classes are matched only to be stepped over.
  const source = pattern
    .slice(inline.length)
    .replace(/\\.|\[(?:\\.|[^\]\\])*\]?|\(\?P(?:<|=(\w+)\))/gs, (piece, name?: string) => {
      if (name) return `\\k<${name}>`;
      return piece === '(?P<' ? '(?<' : (ANCHORS[piece] ?? piece);
    });
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    // Unicode mode forbids needless escapes, such as `\-` and `\：`. Without it, `\p{Han}` would mean the letters.
    try {
      return new RegExp(source, /\\[pP]\{/.test(source) ? `${flags}u` : flags);
    } catch (error) {
      const reason = messageOf(error).split(': ').at(-1);
      throw new Fault('permanent', t`The pattern ${clip(pattern, 200)} is not a valid regular expression: ${reason}.`);
    }
  }
}

/** Python's start and end of the text, which JavaScript would take for letters. */
const ANCHORS: Record<string, string> = { '\\A': '(?<![^])', '\\Z': '(?![^])' };

/** Only a `vm` script can be timed out. A context is slow to create, so all matches share one. */
const CALL_MATCH = new Script('match()');
let context: Context | undefined;

/** Runs `match`, and stops it if the pattern backtracks without end. Longer texts are given longer. */
export function withinTimeLimit<T>(job: { pattern: string; text: string; match: () => T }): T {
  const timeout = 2000 + Math.ceil(job.text.length / 1000);
  context ??= createContext();
  context.match = job.match;
  try {
    return CALL_MATCH.runInContext(context, { timeout });
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT' && !(error instanceof RangeError)) throw error;
    const message = t`The pattern ${clip(job.pattern, 200)} takes too long on this text.`;
    throw new Fault('permanent', t`${message} Remove repeats within repeats, such as (a+)+, or anchor it with ^.`, {
      blame: 'input',
    });
  } finally {
    context.match = undefined;
  }
}
