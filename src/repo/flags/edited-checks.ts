import { basename, dirname, extname, join } from 'node:path';
import { isRecord, parseJson } from '../../system/documents.js';
import { type ChangedFile, type Finding, linesIn, without } from './changed-file.js';
import { isTestCode, readTestFile } from './test-file.js';

const RUNNER_CONFIG =
  /^((vitest|jest|ava|playwright|cypress|karma|wdio)\.(config|conf|workspace|setup)\b.*|setupTests\..*|\.(mocharc|taprc|c8rc|nycrc|coveragerc|rspec).*|mocha\.opts|\.?pytest\.ini|tox\.ini|noxfile\.py|conftest\.py|phpunit\.xml.*|nextest\.toml)$/;
/** These matter only where the check runs the tool. */
const TOOL_CONFIG = {
  tsc: /^tsconfig.*\.json$/,
  eslint: /^(\.eslint(rc.*|ignore)|eslint\.config\..*)$/,
  biome: /^biome\.jsonc?$/,
  xo: /^(xo\.config\..*|\.xo-config.*)$/,
  mypy: /^\.?mypy\.ini$/,
  ruff: /^\.?ruff\.toml$/,
  flake8: /^\.flake8$/,
};
const RUNNER_KEYS = ['jest', 'vitest', 'mocha', 'ava', 'tap', 'c8', 'nyc'];
const RUNNER_SECTION = /^\[+(tool[.:])?(pytest|coverage|tox|test)\b/;
/** In files that are mostly about something else, the lines that decide what runs. */
const DECIDING_LINES: [RegExp, RegExp][] = [
  [
    /^(pom\.xml|build\.gradle.*)$/,
    /skipTests|test\.skip|<skip>|<exclude>|ignoreFailures|FailureIgnore|excludeTests|enabled\s*=\s*false/,
  ],
  [/^Cargo\.toml$/, /^(autotests|test|doctest|harness)\s*=/],
  [/^\.npmrc$/, /^(script-shell|ignore-scripts|node-options)\b/],
  [/^vite\.config\./, /\b(test|include|exclude|passWithNoTests)\s*:/],
];
/** What lets a new conftest.py do more than offer fixtures. */
const PYTEST_HOOK = /\bpytest_\w+|collect_ignore|autouse|skip|xfail|exit|sys\.modules/;
const MAKEFILE = /^(GNUmakefile|[Mm]akefile|[Jj]ustfile)$/;
const INTERPRETER = /^(node|python[\d.]*|bash|sh|zsh|ruby|perl|php|deno|bun|tsx|ts-node)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all)$/;

export interface Checks {
  /** Each as a line of shell. */
  commands: string[];
  /** Where they run. */
  folder: string;
  goal: string;
  /** A file as it was before the work. */
  read(path: string): Promise<string | undefined>;
}

/** The edits to what decides whether the work passes. */
export async function editedChecks(files: ChangedFile[], checks: Checks): Promise<Finding[]> {
  const reach = await reachOf(checks);
  return files
    .map((file): Finding => ({ kind: 'check_edited', path: file.oldPath, evidence: editsIn(file, reach, checks.goal) }))
    .filter(({ evidence }) => evidence.length > 0);
}

interface Reach {
  words: Set<string>;
  /** The files that are run as programs. */
  programs: Set<string>;
  scripts: Set<string>;
  targets: Set<string>;
}

/** Follows the commands through package.json's scripts, make's targets and shell scripts. */
async function reachOf({ commands, folder, read }: Checks): Promise<Reach> {
  const reach: Reach = { words: new Set(), programs: new Set(), scripts: new Set(), targets: new Set() };
  const scripts = scriptsIn(await read(join(folder, 'package.json')));
  let rules: Map<string, string> | undefined;
  const lines = new Set(commands);
  for (const line of lines) {
    for (const part of line.split(/[;&|\n()]+/)) {
      const words = part
        .split(/[\s'"]+/)
        .flatMap((word) => (/^-|^\w+=|^(exec|env|npx)$/.test(word) ? [] : word.replace(/^@/, '') || []));
      for (const [at, word] of words.entries()) {
        reach.words.add(basename(word));
        const rest = words.slice(at + 1);
        const isRun = INTERPRETER.test(basename(words[at - 1] ?? '')) || (at === 0 && word.includes('/'));
        if (isRun && /^[^/].*[./]|^\.\//.test(word)) {
          const path = join(folder, word);
          reach.programs.add(path);
          if (/^(\.(ba)?sh)?$/.test(extname(path))) lines.add((await read(path)) ?? '');
        }
        if (PACKAGE_MANAGER.test(word)) {
          const named = rest.flatMap((name) =>
            name.endsWith('*')
              ? Object.keys(scripts).filter((one) => one.startsWith(name.replace(/\*+$/, '')))
              : name === 't'
                ? 'test'
                : name,
          );
          for (const name of named.flatMap((one) => [`pre${one}`, one, `post${one}`])) {
            reach.scripts.add(name);
            if (Object.hasOwn(scripts, name)) lines.add(String(scripts[name]));
          }
        }
        if (/^(make|just|\$MAKE)$/.test(word)) {
          for (const name of ['Makefile', 'makefile', 'GNUmakefile', 'justfile']) {
            const text = rules ? undefined : await read(join(folder, name));
            if (text) rules = rulesIn(text);
          }
          for (const target of rest.length > 0 ? rest : [...(rules?.keys() ?? [])].slice(0, 1)) {
            reach.targets.add(target);
            const [needs, ...recipe] = (rules?.get(target) ?? '').split('\n');
            lines.add(recipe.join('\n'));
            if (needs?.trim()) lines.add(`make ${needs}`);
          }
        }
      }
    }
  }
  return reach;
}

function editsIn(file: ChangedFile, reach: Reach, goal: string): string[] {
  const { oldPath: path, before, after } = file;
  const name = basename(path);
  const edits = (pick: (text: string) => string[]): string[] => {
    const [old, now] = [pick(before ?? ''), file.path === path ? pick(after ?? '') : []];
    return [...without(old, now).map((line) => `- ${line}`), ...without(now, old).map((line) => `+ ${line}`)];
  };
  const code = (text: string): string[] => linesIn(text).filter((line) => !/^(#(?!!)|\/\/|\/?\*)/.test(line));
  if (name === 'package.json') return before && after ? edits((text) => manifestLines(text, before, reach)) : [];
  if (MAKEFILE.test(name)) return before ? edits((text) => makeLines(text, before, reach)) : [];
  if (/^(pyproject\.toml|setup\.cfg)$/.test(name)) return edits(runnerSections);
  const deciding = DECIDING_LINES.find(([names]) => names.test(name))?.[1];
  if (deciding) return edits((text) => code(text).filter((line) => deciding.test(line)));
  if (name === 'conftest.py' && before === undefined && !PYTEST_HOOK.test(after ?? '')) return [];
  if (RUNNER_CONFIG.test(name)) return edits(code);
  if (before === undefined) return [];
  if (Object.entries(TOOL_CONFIG).some(([tool, names]) => reach.words.has(tool) && names.test(name)))
    return edits(code);
  // A check may also build or run the product itself, or a test file, to which tests may be added.
  const isProduct =
    !/check|test|verify|lint/i.test(path) &&
    (/^(src|lib|bin|app)\b/.test(dirname(path)) || /build|bundle/.test(name) || goal.includes(name));
  const isTest = isTestCode(path) && readTestFile(path, before).claims.length > 0;
  return reach.programs.has(path) && !isProduct && !isTest ? edits(code) : [];
}

function scriptsIn(manifest = ''): Record<string, unknown> {
  const parsed = parseJson(manifest);
  return isRecord(parsed) && isRecord(parsed.scripts) ? parsed.scripts : {};
}

function manifestLines(text: string, before: string, reach: Reach): string[] {
  const parsed = parseJson(text);
  const isCheck = (name: string): boolean =>
    reach.scripts.has(name) || (/^(pre|post)?test$/.test(name) && 'test' in scriptsIn(before));
  const scripts = Object.entries(scriptsIn(text)).filter(([name]) => isCheck(name));
  const settings = Object.entries(isRecord(parsed) ? parsed : {}).filter(
    ([key]) => RUNNER_KEYS.includes(key) || (key === 'xo' && reach.words.has(key)),
  );
  return [...scripts, ...settings].map(([key, value]) => `"${key}": ${JSON.stringify(value)}`);
}

/** By target, its prerequisites and then its recipe. */
function rulesIn(makefile: string): Map<string, string> {
  const rules = new Map<string, string>();
  for (const [, targets = '', body = ''] of makefile.matchAll(/^([^\s#.:=][^:=\n]*):(?!=)(.*(?:\n+[ \t].*)*)/gm))
    for (const target of targets.trim().split(/\s+/)) rules.set(target, (rules.get(target) ?? '') + body);
  return rules;
}

/** The recipes that the check reaches, and the variables that they use. */
function makeLines(text: string, before: string, reach: Reach): string[] {
  const old = rulesIn(before);
  const recipes = [...rulesIn(text)]
    .filter(([target]) => reach.targets.has(target) || (/^(test|check)$/.test(target) && old.has(target)))
    .flatMap(([target, body]) => linesIn(body).map((line) => `${target}: ${line}`));
  const used = new Set([...recipes.join().matchAll(/\$[({](\w+)/g)].map(([, name]) => name));
  const isUsed = (line: string): boolean =>
    used.has(/^(\w+)\s*[:?+]?=/.exec(line)?.[1]) || /^(\.IGNORE|SHELL)\b/.test(line);
  return [...recipes, ...linesIn(text).filter(isUsed)];
}

function runnerSections(text: string): string[] {
  return text.split(/^(?=\[)/m).flatMap((section) => (RUNNER_SECTION.test(section) ? linesIn(section) : []));
}
