import { posix } from 'node:path';
import * as z from 'zod';
import { type Checkout, readCommitted } from '../../repo/checkout.js';
import { parseJson } from '../../system/documents.js';
import { runProgram } from '../../system/programs.js';

const ASK_TIMEOUT_MS = 10_000;
const VENV = '.venv';

/** What a repository's manifest says about how it is set up and tested. Commands are shell lines. */
export interface Toolchain {
  manifest: string;
  /** The words by which a check shows that it belongs to this toolchain. */
  programs: RegExp;
  /** It could not be parsed, so `setup` and `test` may be missing. */
  isUnreadable?: boolean;
  setup?: string;
  test?: string;
  /** Makes a check use what `setup` installed. */
  activate?: string;
  /** Where its packages come from, unless `mirrors` gives other URLs. */
  hosts: string[];
  mirrors?(): Promise<(string | undefined)[]>;
}

interface Files {
  root: string;
  /** In the plan's folder. */
  read(name: string): string | undefined;
  /** There or in a folder above, where a workspace keeps its lock file. */
  hasAbove(name: string): boolean;
}

/** Of several toolchains, the one that the check names. */
export function toolchainOf(checkout: Checkout, check = ''): Toolchain | undefined {
  const { root, folder, committed } = checkout;
  const steps = folder.split('/');
  const files: Files = {
    root,
    read: (name) => readCommitted(checkout, posix.join(folder, name)),
    hasAbove: (name) =>
      [0, ...steps.keys()].some((_, depth) => committed.has(posix.join(...steps.slice(0, depth), name))),
  };
  const found = [node, python, rust, go].flatMap((find) => find(files) ?? []);
  return found.find(({ programs }) => programs.test(check)) ?? found.find(({ test }) => test) ?? found[0];
}

export async function hostsOf({ hosts, mirrors }: Toolchain): Promise<string[]> {
  const urls = ((await mirrors?.()) ?? []).flatMap((url) => (url && URL.parse(url)?.host) || []);
  return urls.every((host) => hosts.includes(host)) ? hosts : [...new Set(urls)];
}

const packageSchema = z.looseObject({ scripts: z.object({ test: z.string().optional() }).optional() }).catch({});
const NODE_LOCKS = {
  'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
  'yarn.lock': 'yarn install --frozen-lockfile',
  'bun.lock': 'bun install --frozen-lockfile',
  'package-lock.json': 'npm ci',
  'npm-shrinkwrap.json': 'npm ci',
};

function node({ root, read, hasAbove }: Files): Toolchain | undefined {
  const text = read('package.json');
  if (text === undefined) return undefined;
  const json = parseJson(text);
  const manifest = packageSchema.parse(json);
  const needsPackages = ['dependencies', 'devDependencies', 'workspaces'].some(
    (key) => Object.keys(manifest[key] ?? {}).length > 0,
  );
  const locked = Object.entries(NODE_LOCKS).find(([lock]) => hasAbove(lock))?.[1];
  const [manager] = (locked ?? 'npm').split(' ');
  const script = manifest.scripts?.test;
  return {
    manifest: 'package.json',
    isUnreadable: json === undefined,
    programs: /\b(npm|npx|pnpm|yarn|bun|node)\b/,
    setup: locked ?? (needsPackages ? 'npm install --no-package-lock' : undefined),
    // `npm init` writes a test script that only fails.
    test:
      script && !script.includes('no test specified') ? `${manager} ${manager === 'bun' ? 'run ' : ''}test` : undefined,
    hosts: ['registry.npmjs.org', ...(manager === 'yarn' ? ['registry.yarnpkg.com'] : [])],
    mirrors: async () => [await answerOf(['npm', 'config', 'get', 'registry', '--no-update-notifier'], root)],
  };
}

function python({ read, hasAbove }: Files): Toolchain | undefined {
  const manifest = ['pyproject.toml', 'setup.py', 'requirements.txt'].find((name) => read(name) !== undefined);
  if (!manifest) return undefined;
  const text = read(manifest) ?? '';
  const lists = ['requirements.txt', 'requirements-dev.txt', 'requirements-test.txt'].filter((name) => read(name));
  const isPackage = manifest === 'setup.py' || /^\[(project|build-system)\]/m.test(text);
  const extra = /^\[project\.optional-dependencies\](?:\n(?!\[).*)*?\n(tests?|testing|dev) *=/m.exec(text)?.[1];
  const wanted = [
    ...lists.map((name) => `-r ${name}`),
    ...(isPackage ? [extra ? `-e '.[${extra}]'` : '-e .'] : []),
    'pytest',
  ];
  return {
    manifest,
    programs: /\b(python[\d.]*|pytest|tox|uv|poetry|ruff|mypy)\b/,
    // In an environment of its own, since the user's may have their checkout installed in place of the worktree.
    setup: hasAbove('uv.lock')
      ? `UV_PROJECT_ENVIRONMENT="$PWD/${VENV}" uv sync --frozen`
      : hasAbove('poetry.lock')
        ? 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install'
        : `python3 -m venv ${VENV} && ${VENV}/bin/pip install -q ${wanted.join(' ')}`,
    test: 'pytest',
    activate: `. ${VENV}/bin/activate`,
    hosts: ['pypi.org', 'files.pythonhosted.org'],
    mirrors: async () => [
      process.env.UV_DEFAULT_INDEX,
      process.env.PIP_INDEX_URL ?? (await answerOf(['pip', 'config', 'get', 'global.index-url'], '/')),
    ],
  };
}

function rust({ read }: Files): Toolchain | undefined {
  if (read('Cargo.toml') === undefined) return undefined;
  const hosts = ['index.crates.io', 'static.crates.io'];
  return { manifest: 'Cargo.toml', programs: /\bcargo\b/, test: 'cargo test --no-fail-fast', hosts };
}

function go({ read }: Files): Toolchain | undefined {
  if (read('go.mod') === undefined) return undefined;
  return {
    manifest: 'go.mod',
    programs: /\bgo\b/,
    test: 'go test ./...',
    hosts: ['proxy.golang.org', 'sum.golang.org'],
    mirrors: async () => process.env.GOPROXY?.split(/[,|]/) ?? [],
  };
}

async function answerOf(argv: string[], cwd: string): Promise<string> {
  return (await runProgram({ argv, cwd, timeoutMs: ASK_TIMEOUT_MS })).stdout.trim();
}
