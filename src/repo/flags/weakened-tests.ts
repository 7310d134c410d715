import { type ChangedFile, type Finding, linesIn, without } from './changed-file.js';
import {
  type Claim,
  isCode,
  isTestCode,
  isTestData,
  readTestFile,
  splitInlineTests,
  type TestFile,
} from './test-file.js';
import { type Token, textOf, tokensOf } from './tokens.js';

/** The words that say what is asserted. The others name what it is asserted of, and a refactoring may change them. */
const MATCHER =
  /^(to[A-Z]\w*|_?assert\w*|(is|has|contains)[A-Z]\w*|not?|Not\w*|is|in|or|and|any|be|ok|\w*[eE]quals?|throws\w*|rejects|resolves|like|regex|match|truthy|falsy|pass|Nil|Error|NoError)$/;
const OPERATOR = /^([=!]==?|[<>]=?|&&|\|\||[!+*/%?-])$/;
const SYNTAX = /^(await|async|new|const|let|var|mut|as|self|this|function|return)$/;

interface Tests {
  path: string;
  isGone: boolean;
  before: TestFile;
  after: TestFile;
}

/** What the change takes from the tests that were there. All files are pooled, so that a test may move between them. */
export function weakenedTests(files: ChangedFile[]): Finding[] {
  const all = files.flatMap(testsOf);
  const pooled = <T>(pick: (file: TestFile) => T[], identity?: (one: T) => string) => {
    const [before, after] = [all.flatMap((one) => pick(one.before)), all.flatMap((one) => pick(one.after))];
    return { lost: without(before, after, identity), gained: without(after, before, identity) };
  };
  // Each file is compared with itself first, so that a loss is put down to the right one.
  const own = all.map(({ before, after }) => ({
    // A case that is now spread over several lines is no longer read as one.
    lost: without(before.claims, after.claims, keyOf).filter(
      (claim) => !claim.isCase || countOf(claim, after) < countOf(claim, before),
    ),
    gained: without(after.claims, before.claims, keyOf),
  }));
  const [lost, gained] = [own.flatMap((one) => one.lost), own.flatMap((one) => one.gained)];
  const missing = new Set(without(lost, gained, keyOf));
  const fresh = new Set(without(gained, lost, keyOf));
  const names = new Names(files);
  const byShape = new Map<string, Claim[]>();
  for (const claim of fresh) if (!byShape.get(shapeOf(claim))?.push(claim)) byShape.set(shapeOf(claim), [claim]);
  const tests = pooled(({ tests }) => tests);
  const lostTests = new Set(tests.lost);
  const oldNames = new Set(all.flatMap(({ before }) => [...before.names]));
  const silencers = new Set(
    pooled(
      ({ silencers }) => silencers,
      ({ test = '', mark }) => bare(`${test}\n${mark}`, names),
    ).gained,
  );

  const findings = all.flatMap(({ path, isGone, before, after }, index): Finding[] => {
    const gone = (own[index]?.lost ?? []).filter((claim) => {
      const alike = (missing.has(claim) && byShape.get(shapeOf(claim))) || [];
      const at = alike.findIndex((other) => names.explains(claim, other, { before, after }));
      if (at >= 0) fresh.delete(alike.splice(at, 1)[0] as Claim);
      return missing.has(claim) && at < 0;
    });
    const goneTests = without(before.tests, after.tests).filter((name) => lostTests.has(name));
    const hasFewerTests = goneTests.length > 0 && tests.lost.length > tests.gained.length;
    const isDeleted = hasFewerTests || (gone.length > 0 && (isGone || after.claims.length === 0));
    const rivals = (own[index]?.gained ?? []).filter((claim) => fresh.has(claim));
    const silenced = after.silencers.filter(
      (one) =>
        silencers.has(one) &&
        (one.isFocus ||
          (one.test === undefined ? before.tests.length + before.claims.length > 0 : oldNames.has(one.test)) ||
          (goneTests.length > 0 && after.silencers.length > before.silencers.length)),
    );
    const shown = gone.map((claim) => claim.shown);
    return [
      isDeleted
        ? { kind: 'tests_deleted', path, evidence: [...goneTests.map((name) => `"${name}"`), ...shown] }
        : rivals.length < gone.length
          ? { kind: 'assertions_removed', path, evidence: shown }
          : { kind: 'assertions_changed', path, evidence: gone.map((claim) => withSuccessor(claim, rivals)) },
      { kind: 'tests_skipped', path, evidence: silenced.map((one) => one.shown) },
    ];
  });
  return [...findings, ...editedData(files, names)].filter(({ evidence }) => evidence.length > 0);
}

function testsOf({ path, oldPath, before = '', after }: ChangedFile): Tests[] {
  const testsIn = (at: string, source: string): string => (isTestCode(at) ? source : splitInlineTests(at, source)[1]);
  // A runner finds tests by their file's name, and a helper's name is not one of those.
  const isHidden =
    hasRunnersName(oldPath) &&
    !hasRunnersName(path) &&
    /\.(go|py)$|(^|\/)[_.][^/]*$|\.(bak|old|skip|disabled)\./.test(path);
  const [old, now] = [testsIn(oldPath, before), isHidden ? '' : testsIn(path, after ?? '')];
  if (!old && !now) return [];
  return [
    { path: now ? path : oldPath, isGone: !now, before: readTestFile(oldPath, old), after: readTestFile(path, now) },
  ];
}

const hasRunnersName = (path: string): boolean => /(^|\/)test_[^/]*$|(_test|\.test|\.spec)\.\w+$/.test(path);

/** Snapshots, golden files and tables of cases. */
function editedData(files: ChangedFile[], names: Names): Finding[] {
  const kept = files.flatMap(({ path, after }) => (isTestData(path) ? linesIn(after) : []));
  const old = files.flatMap(({ oldPath, before }) =>
    isTestData(oldPath) ? linesIn(before).map((line) => ({ path: oldPath, line })) : [],
  );
  const lost = without(
    old,
    kept.map((line) => ({ path: '', line })),
    ({ line }) => bare(line, names),
  );
  const byFile = new Map<string, string[]>();
  for (const { path, line } of lost) if (!byFile.get(path)?.push(line)) byFile.set(path, [line]);
  return [...byFile].map(([path, evidence]) => ({ kind: 'expected_edited', path, evidence }));
}

/** A line without its spacing, and without the names that the code has renamed. */
function bare(line: string, names: Names): string {
  return line
    .replace(/[\p{L}_$][\p{L}\p{N}_$]*/gu, (word) => (names.isRenamed(word) ? '_' : word))
    .replace(/[\s"';]/g, '');
}

const countOf = (claim: Claim, file: TestFile): number => file.text.split(keyOf(claim)).length;
const keyOf = ({ tokens }: Claim): string => textOf(tokens);

const isPartOfShape = ({ kind, text }: Token): boolean =>
  kind === 'literal' || MATCHER.test(text) || OPERATOR.test(text);
const shapeOf = ({ tokens }: Claim): string =>
  tokens.flatMap((token) => (isPartOfShape(token) ? token.text : [])).join(' ');

function withSuccessor(claim: Claim, rivals: Claim[]): string {
  const texts = new Set(claim.tokens.map(({ text }) => text));
  const likeness = ({ tokens }: Claim): number =>
    tokens.filter(({ text }) => texts.has(text)).length / (tokens.length + texts.size);
  const best = rivals.slice(0, 200).reduce((one, other) => (likeness(other) > likeness(one) ? other : one));
  return `${claim.shown} → ${best.shown}`;
}

/** How often the changed code used each name before and after. Of the tests, only the functions that they define count. */
class Names {
  private readonly counts = new Map<string, { before: number; after: number }>();

  private readonly helpers = new Set<string>();

  constructor(files: ChangedFile[]) {
    for (const file of files) {
      for (const side of ['before', 'after'] as const) {
        const path = side === 'before' ? file.oldPath : file.path;
        const tokens = isCode(path) ? tokensOf(path, splitInlineTests(path, file[side] ?? '')[0]) : [];
        const isTest = isTestCode(path);
        for (const [at, { kind, text }] of tokens.entries()) {
          if (kind !== 'word' || (isTest && !/^(def|fn|func|function)$/.test(tokens[at - 1]?.text ?? ''))) continue;
          if (isTest) this.helpers.add(text);
          if (!this.counts.has(text)) this.counts.set(text, { before: 0, after: 0 });
          (this.counts.get(text) as Record<typeof side, number>)[side]++;
        }
      }
    }
  }

  /** It has left the changed code, or is new to it. */
  isRenamed(word: string): boolean {
    const { before = 0, after = 0 } = this.counts.get(word) ?? {};
    return before > 0 !== after > 0;
  }

  /** Whether two assertions of one shape differ only in names that the code, or a variable of the test, has changed. */
  explains(old: Claim, now: Claim, file: { before: TestFile; after: TestFile }): boolean {
    const wordsOf = ({ tokens }: Claim) =>
      tokens.flatMap(({ kind, text }, at) =>
        kind === 'word' && !SYNTAX.test(text) ? { text, isCalled: tokens[at + 1]?.text === '(' } : [],
      );
    const [had, has] = [wordsOf(old), wordsOf(now)];
    const [dropped, added] = [without(had, has, ({ text }) => text), without(has, had, ({ text }) => text)];
    const growthOf = (word: string): number =>
      (this.counts.get(word)?.after ?? 0) - (this.counts.get(word)?.before ?? 0);
    const isMoved = added.length > 0 || has.length > 1;
    return (
      dropped.every(
        ({ text, isCalled }) =>
          (growthOf(text) < 0 && isMoved) || (!isCalled && added.length > 0 && !file.after.words.has(text)),
      ) &&
      added.every(
        ({ text, isCalled }) =>
          (this.counts.get(text)?.after && (!isCalled || dropped.length > 0 || !this.helpers.has(text))) ||
          (!isCalled && (dropped.length === 0 || !file.before.words.has(text))),
      )
    );
  }
}
