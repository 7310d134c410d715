import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { namesIn } from '../system/read.js';

// A subagent runs builds and tests of its own, so who wrote a file does not tell whether it is work. These names do.

const anyOf = (...patterns: string[]): RegExp => new RegExp(`^(?:${patterns.join('|')})$`);

const CACHE = anyOf(
  '__pycache__|.*\\.egg-info|htmlcov|cmake-build-.*|test-results|playwright-report|zig-out|DerivedData',
  '\\.(?:.*[-_])?cache|\\.(?:nyc_output|tox|nox|eggs|hypothesis|gradle|next|nuxt|svelte-kit|turbo|vite|vitest|tap|tshy.*)',
  '\\.(?:angular|astro|docusaurus|output|wireit|nx|dart_tool|stack-work|terraform|build|pnpm-store|npm|yarn|bundle)',
);
const CACHE_MARKS = ['CACHEDIR.TAG', 'CMakeCache.txt'];
const OUTPUT = anyOf('dist(?:-.*|ribution)?|_?build|out|target|coverage|obj|_site|storybook-static');
const MANIFEST = anyOf(
  'package\\.json|deno\\.jsonc?|Cargo\\.toml|pyproject\\.toml|setup\\.(?:py|cfg)|go\\.mod|pom\\.xml|build\\.(?:gradle.*|sbt)',
  '(?:GNUm|M|m)akefile|CMakeLists\\.txt|mix\\.exs|Gemfile|composer\\.json|pubspec\\.yaml|.*\\.[cf]sproj|conf\\.py',
);
const BY_PRODUCT = anyOf(
  '.*\\.(?:py[co]|class|o|a|so|dylib|dll|exe|obj|node|map|tsbuildinfo|gcda|gcno|profraw|lcov|swp|pid)',
  '\\.coverage(?:\\..*)?|(?:coverage|cover|c)\\.(?:out|xml|txt|json|html)|lcov\\.info|junit.*\\.xml|\\..*cache|\\.DS_Store',
  '(?:npm|yarn|pnpm|lerna)-(?:debug|error)\\.log.*|package-lock\\.json|pnpm-lock\\.yaml|.*\\.lockb?|\\.pnp\\..*|next-env\\.d\\.ts',
);
const COMPILED = /(?:\.min)?\.(?:d\.[cm]?ts|[cm]?js|css)$/;
const COMPILES = /(?<!\.d)\.(?:[cm]?tsx?|jsx|coffee|scss|sass|less|vue|svelte)$/;
const HAND_WRITTEN = /(?<!\.d)\.(?:sh|md|sql|[cm]?tsx?|py|rb|go|rs|java|ya?ml|toml)$|^Dockerfile$/;
const EXECUTABLE = /^(?:7f454c46|cffaedfe|cafebabe)$/;

/** What a package manager writes last. */
export const INSTALL_MARK = anyOf(
  '\\.package-lock\\.json|\\.modules\\.yaml|\\.yarn-(?:integrity|state\\.yml)|RECORD|modules\\.txt|installed\\.json',
);

/** `cache` holds no work. `output` is a build's, and `packages` a package manager's. */
export function kindOfFolder(top: string, path: string): 'cache' | 'output' | 'packages' | undefined {
  const name = basename(path);
  const has = (mark: string): boolean => existsSync(join(top, path, mark));
  if (name === 'node_modules' || has('pyvenv.cfg')) return 'packages';
  if (name === 'vendor' && (has('modules.txt') || has('autoload.php'))) return 'packages';
  if (CACHE.test(name) || CACHE_MARKS.some(has)) return 'cache';
  // `src/build` is source that a careless pattern hides.
  const isBesideManifest = (): boolean => namesIn(join(top, dirname(path))).some((one) => MANIFEST.test(one));
  return OUTPUT.test(name) && (dirname(path) === '.' || isBesideManifest()) ? 'output' : undefined;
}

/** A folder of one of those kinds, whose path ends in a slash, or a lock file. */
export function isFromTools(top: string, path: string): boolean {
  return path.endsWith('/') ? kindOfFolder(top, path) !== undefined : /(\.lockb?|-lock\.(json|yaml))$/.test(path);
}

/** Tells what builds make from the repository's own files. */
export class BuildProducts {
  private readonly names: Set<string>;
  private readonly sources: Set<string>;

  constructor(tracked: string[]) {
    this.names = new Set(tracked.map((path) => basename(path)));
    this.sources = new Set([...this.names].flatMap((name) => (COMPILES.test(name) ? name.replace(COMPILES, '') : [])));
  }

  has(file: string): boolean {
    const name = basename(file);
    if (BY_PRODUCT.test(name) || (COMPILED.test(name) && this.sources.has(name.replace(COMPILED, '')))) return true;
    return !name.includes('.') && EXECUTABLE.test(firstBytes(file));
  }

  /** For a file at the top of a build's folder: it is of a kind that builds only copy, and is no copy. */
  isOutOfPlace(name: string): boolean {
    return HAND_WRITTEN.test(name) && !this.names.has(name);
  }
}

function firstBytes(file: string): string {
  const bytes = Buffer.alloc(4);
  try {
    const descriptor = openSync(file, 'r');
    readSync(descriptor, bytes);
    closeSync(descriptor);
  } catch {
    // It is then taken for work.
  }
  return bytes.toString('hex');
}
