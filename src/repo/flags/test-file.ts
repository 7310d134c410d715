import { type Token, textOf, tokensOf } from './tokens.js';

/** An assertion, or a line that holds a case or an expected value. */
export interface Claim {
  tokens: Token[];
  isCase: boolean;
  /** As it was written. */
  shown: string;
}

/** What keeps tests from running or from failing. `test` is the one that it belongs to, if any. */
export interface Silencer {
  /** The same in any layout. */
  mark: string;
  shown: string;
  test?: string;
  /** It stops the other tests, so it matters on a new one too. */
  isFocus: boolean;
}

export interface TestFile {
  tests: string[];
  /** Of tests and of suites. */
  names: Set<string>;
  claims: Claim[];
  silencers: Silencer[];
  words: Set<string>;
  text: string;
}

const CODE =
  /\.([cm]?[jt]sx?|py|go|rs|java|kts?|scala|groovy|cs|fs|rb|php|swift|dart|exs?|c|cc|cpp|sh|bash|bats|lua|pl|t)$/;
const TEST_FOLDER = /(^|\/)(tests?|__tests__|specs?|e2e|testdata|__snapshots__|test[-_]\w+|\w+[-_.]tests?)\//i;
const TEST_NAME = /(^|[/._-])(tests?|spec)(-d)?\.\w+$|(^|\/)test[-_][^/]+$|[a-z\d](Tests?|Spec|IT)\.\w+$/;
const RECORDED = /\.(snap|snapshot|golden|ambr|expected|approved\.\w+)$/;
const NOT_DATA =
  /\.(md|lock)$|(^|\/)(\.[^/]*|package(-lock)?\.json|tsconfig[^/]*|requirements[^/]*|go\.(mod|sum)|Cargo\.toml)$/;

export const isCode = (path: string): boolean => CODE.test(path);
export const isTestCode = (path: string): boolean => isCode(path) && (TEST_FOLDER.test(path) || TEST_NAME.test(path));
export const isTestData = (path: string): boolean =>
  RECORDED.test(path) || (TEST_FOLDER.test(path) && !isCode(path) && !NOT_DATA.test(path));

/** Rust keeps tests at the end of the file that they test. Gives the code, and then the tests. */
export function splitInlineTests(path: string, source: string): [string, string] {
  const at = path.endsWith('.rs') ? source.search(/#\[(cfg\(test\)\]\s*(#.*\s*)*mod \w+ \{|(\w+::)?test\])/) : -1;
  return at < 0 ? [source, ''] : [source.slice(0, at), source.slice(at)];
}

// These patterns read a line's tokens with a space between each two.
const CALLED_TEST =
  /(?:^|[{;] |await |Deno \. |t \. )[xf]?(it|test|specify|Run|describe|suite|context)(?: \. \w+(?: \(.*?\))?){0,3} (?:\( )?(".*?")(?= |$)/;
const NAMED_TEST =
  /\b(?:def|func|function|void) (?:\( .*? \) )?((?:[tT]est|Fuzz|Example)\w*) [({]|\bclass (Test\w*|\w+Tests?)\b/;
const TEST_MARK =
  /^(?:# \[ (?:\w+ : : )?(?:test|rstest)|@ (?:Parameterized|Repeated)?Test|\[ (?:Fact|Theory|Test|TestMethod))\b/;
const FUNCTION = /\b(?:fn|fun|void|Task) (\w+|".*?") [(<]/;
const FOCUS = /\b(?:it|test|describe|suite|context|serial|concurrent) \. only\b|^f(?:it|describe) \(|[{,] only : true/;
const SKIP = new RegExp(
  [
    String.raw`\b(?:it|test|describe|suite|context|serial|concurrent|this|t|ctx) \. (?:skip|skipIf|runIf|todo|fails|failing|fixme|Skip\w*)\b`,
    String.raw`^x(?:it|test|describe|context|specify)\b|(?:^|[{,] )(?:skip|todo) : (?!false)|^(?:skip|pending)\b(?! [=.:])`,
    String.raw`(?:@|\.) (?:skip(?:[iI]f|Unless|Test)?|xfail|expectedFailure|importorskip)\b(?<=(?:@|mark \.|pytest \.|unittest \.|self \.) \w+)`,
    String.raw`\bSkipTest\b|__test__ = False|^@ (?:Disabled\w*|Ignore)\b|^# \[ (?:ignore|should_panic|cfg \( any \( \))|^\[ Ignore|\bSkip = "`,
    String.raw`\bassume(?:True|False|That) \(|\bmarkTestSkipped|\bXCTSkip|\bGTEST_SKIP|\benabled = false`,
    String.raw`\b(?:process \. exit|sys \. exit|os \. _?[eE]xit) \( (?:0 )?\)|^exit 0$|\bif (?:\( )?(?:false|False|0) [):{]`,
    String.raw`\bcatch (?:\( [^)]* \) )?\{ \}|\bexcept (?:AssertionError )?:`,
  ].join('|'),
);
const RETURNS = /^return(?: ;)?$/;
const FAILS = /\b(?:[tb] \. (?:Error|Fatal|Fail)\w*|throw|raise|panic|fail|exit (?:\( )?[1-9]|exitCode)\b/;
const CASE = /^(?:(?:const|let|var|final) )?"?(?:want|expect|exp\b)\w*"? (?::|=)|^[[({] .*(?:"|\d).* [\])}](?: ,)?$/i;
const SHELL_CLAIM = /^(?:! )?(?:test|\[|grep|diff|cmp) /;
const ASSERTS =
  /^(?:_?assert\w*|Assert\w*|debug_assert\w*|expect(?:Type\w*|Error)?|Expect|(?:EXPECT|ASSERT)_\w+|XCTAssert\w*|refute\w*|verify|(?:check|verify|expect|must)[A-Z_]\w*|raises|(?:deep|strict|not)\w*Equal|equal|ok|throws|rejects)$/;
const ASSERTING_OBJECT = /^(?:t|require|should)$/;
const NOT_AN_ASSERTION =
  /^(?:Run|Helper|Parallel|Cleanup|Log.*|Skip.*|Error.?|Fatal.?|TempDir|Setenv|log|test|plan|end|context|teardown|timeout|mock|skip|todo|resolve|after|before|diagnostic)$/;
const CONTINUES = /^(?:[.,=+\\]|[=!]==?|&&|\|\||=>)$/;
const LONGEST_CLAIM = 2000;
const LONGEST_LINE = 400;

/** Reads tests by their shape, the same way for every language, so it needs no parser for each. */
export function readTestFile(path: string, source: string): TestFile {
  const tokens = tokensOf(path, source);
  const written = source.split('\n');
  const lines = linesOf(tokens);
  const shownOf = (some: Token[]): string =>
    written
      .slice(some[0]?.line, (some.at(-1)?.line ?? 0) + 1)
      .map((line) => line.trim().slice(0, LONGEST_LINE))
      .join(' ');
  const words = new Set(tokens.flatMap(({ kind, text }) => (kind === 'word' ? text : [])));
  const file: TestFile = { tests: [], names: new Set(), claims: [], silencers: [], words, text: textOf(tokens) };
  let [current, isMarked, claimedUpTo]: [string | undefined, boolean, number] = [undefined, false, 0];
  let decorators: Silencer[] = [];
  let opensTest = false;
  for (const [index, { from, to, text }] of lines.entries()) {
    const next = lines[index + 1]?.text ?? '';
    isMarked ||= TEST_MARK.test(text);
    const declared = declaredIn(text.endsWith('(') ? `${text} ${next}` : text, isMarked);
    if (declared) {
      [current, isMarked] = [declared.name, false];
      file.names.add(current);
      if (!declared.isSuite) file.tests.push(current);
      for (const decorator of decorators) decorator.test = current;
      decorators = [];
    }
    const bare = text.replace(/"(?:[^"]|"(?! |$))*"/g, '""');
    const returns = (opensTest && RETURNS.exec(text)) || (declared && /\{ return ;/.exec(bare));
    const found = FOCUS.exec(bare) ?? SKIP.exec(bare) ?? returns;
    if (found) {
      const after = bare
        .slice(found.index + found[0].length)
        .split(/[\s(),;{}"]+/)
        .filter(Boolean);
      const mark = found[0].replace(/^[{,] /, '') + (/(:|[iI]f) ?$/.test(found[0]) ? (after[0] ?? '') : '');
      const silencer = { mark, shown: shownOf(tokens.slice(from, to)), test: current, isFocus: FOCUS.test(bare) };
      file.silencers.push(silencer);
      if (!declared && /^[@#[]/.test(text)) decorators.push(silencer);
    }
    opensTest = Boolean(declared);
    for (let at = Math.max(from, claimedUpTo); at < to; at = Math.max(at + 1, claimedUpTo)) {
      const isGuard =
        /^(if|case)$/.test(tokens[at]?.text ?? '') && (FAILS.test(bare) || (/[{:)]$/.test(text) && FAILS.test(next)));
      const isCase = at === from && (CASE.test(text) || (/\.(sh|bash|bats)$/.test(path) && SHELL_CLAIM.test(text)));
      if (!isGuard && !isCase && !startsAssertion(tokens, at)) continue;
      const start = tokens[at]?.text === 'should' ? from : at;
      claimedUpTo = isGuard ? to : endOfStatement(tokens, at);
      const some = tokens.slice(start, claimedUpTo);
      file.claims.push({ tokens: isCase || isGuard ? some : withoutMessage(some), isCase, shown: shownOf(some) });
    }
  }
  const excluded = /^\/\/ ?(go:build|\+build) .*/m.exec(source)?.[0];
  if (excluded) file.silencers.push({ mark: excluded, shown: excluded, isFocus: false });
  return file;
}

function linesOf(tokens: Token[]): { from: number; to: number; text: string }[] {
  const starts = tokens.flatMap(({ line }, index) => (line === tokens[index - 1]?.line ? [] : index));
  return starts.map((from, index) => {
    const to = starts[index + 1] ?? tokens.length;
    const texts = tokens.slice(from, to).map(({ text }) => text);
    return { from, to, text: texts.join(' ').slice(0, LONGEST_LINE) };
  });
}

function declaredIn(line: string, isMarked: boolean): { name: string; isSuite: boolean } | undefined {
  const [, call = '', title] = CALLED_TEST.exec(line) ?? [];
  if (title) return { name: title.slice(1, -1), isSuite: /describe|suite|context/.test(call) };
  const [, test, suite] = NAMED_TEST.exec(line) ?? (isMarked ? FUNCTION.exec(line) : null) ?? [];
  const name = test ?? suite;
  return name ? { name, isSuite: !test } : undefined;
}

function startsAssertion(tokens: Token[], at: number): boolean {
  const [before, word = '', after = '', member = ''] = [-1, 0, 1, 2].map((step) => tokens[at + step]?.text);
  if (ASSERTING_OBJECT.test(word)) return after === '.' && !NOT_AN_ASSERTION.test(member);
  if (!ASSERTS.test(word) || /^(import|def|func|fn|function|const|let|var|as|use|static)$/.test(before ?? ''))
    return false;
  // Rust's `.expect("why")` and `.ok()` unwrap, and `.Assertions` may be part of an import.
  const unwraps = (word === 'expect' && member.startsWith('"')) || (word === 'ok' && member === ')');
  if (before === '.' && (unwraps || /^(verify|assertj|Assert(ions)?|check[A-Z_]\w*)$/.test(word))) return false;
  return /^[(.!<]$/.test(after) || (/^(assert|refute)/.test(word) && !/^[,}=:;)]|^from$/.test(after));
}

/** What an assertion says when it fails is no part of what it asserts. */
function withoutMessage(tokens: Token[]): Token[] {
  const open = tokens.findIndex(({ text }) => text === '(');
  const name = tokens.slice(0, open).findLast(({ kind }) => kind === 'word')?.text ?? '';
  const compared = /^(assert(True|False)?|ok|notOk|true|false)$/.test(name)
    ? 1
    : /(Equal|^equal|^same|^is|_eq|_ne)$/.test(name)
      ? 2
      : 0;
  // Go passes its `t` first.
  if (!compared || tokens[open + 1]?.text === 't' || tokens[1]?.kind === 'word') return tokens;
  let [depth, commas] = [0, 0];
  for (const [at, { text }] of tokens.entries()) {
    depth += /^[([{]$/.test(text) ? 1 : /^[)\]}]$/.test(text) ? -1 : 0;
    if (text === ',' && depth === 1 && ++commas === compared)
      return /^("|msg$)/.test(tokens[at + 1]?.text ?? '') ? tokens.slice(0, at) : tokens;
  }
  return tokens;
}

function endOfStatement(tokens: Token[], from: number): number {
  let depth = 0;
  const last = Math.min(tokens.length, from + LONGEST_CLAIM);
  for (let at = from; at < last; at++) {
    const [{ text, line }, next] = [tokens[at] as Token, tokens[at + 1]];
    if (/^[([{]$/.test(text)) depth++;
    else if (/^[)\]}]$/.test(text) && --depth < 0) return at;
    if (depth > 0) continue;
    const goesOn = next?.line === line || next?.text === '.' || (text !== ',' && CONTINUES.test(text));
    if (text === ';' || !goesOn) return at + 1;
  }
  return last;
}
