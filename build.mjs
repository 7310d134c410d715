// Every hop and every `tasks append` is a new process, and a bundle starts faster than its loose modules.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: {
    'cli/main': 'src/cli/main.ts',
    'subagent/main': 'src/subagent/main.ts',
    'web/thread': 'src/web/thread.ts',
    'subagent/relay': 'src/subagent/remote/relay-main.ts',
    'library/index': 'src/index.ts',
  },
  outdir: 'dist',
  // Two folders below the package's root, like the entry points, which is where PACKAGE_ROOT expects them.
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  legalComments: 'linked',
  minifyWhitespace: true,
  // Optional, rarely loaded, or in need of files of their own.
  external: [
    '@modelcontextprotocol/sdk',
    '@openai/agents',
    'bullmq',
    'chokidar',
    'ioredis',
    'trash',
    'turndown',
    'unpdf',
  ],
  // The CommonJS packages in the bundle call `require` for Node's own modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  logLevel: 'warning',
});

// The web board's page, with its libraries, so that it loads nothing from anywhere else.
await build({
  entryPoints: ['index.html', 'icon.svg', 'main.tsx', 'style.css'].map((name) => `src/web/page/${name}`),
  outdir: 'dist/page',
  loader: { '.html': 'copy', '.svg': 'copy' },
  bundle: true,
  format: 'esm',
  minify: true,
  logLevel: 'warning',
});

// PDF.js's character maps, with their licence. The rest of that package, 70 MB, is not needed.
cpSync(new URL('cmaps', import.meta.resolve('pdfjs-dist/package.json')), 'dist/cmaps', { recursive: true });

// The library's types name nothing from inside, so its one file gives them all, with no need to check the whole program.
const { transpileDeclaration } = createRequire(import.meta.url)('typescript');
const declared = transpileDeclaration(readFileSync('src/index.ts', 'utf8'), { reportDiagnostics: true });
if (declared.diagnostics.length > 0) throw new Error(`src/index.ts: ${declared.diagnostics[0].messageText}`);
writeFileSync('dist/library/index.d.ts', declared.outputText);
