import { chmodSync, cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build as buildPage } from 'esbuild';
import { build } from 'rolldown';
import { buildPrices } from './build-prices.mjs';

const forNode = {
  platform: 'node',
  transform: { target: 'node20.19' },
  // Optional, rarely loaded, or in need of files of their own.
  external: /^(@modelcontextprotocol\/sdk|@napi-rs\/canvas|bullmq|ioredis|sharp|sql\.js|trash|unpdf)(\/|$)/,
  // A module may be loaded late by one command and at once by another. gray-matter's `eval` is never reached.
  checks: { ineffectiveDynamicImport: false, eval: false },
};
const compact = {
  minify: { compress: false, mangle: false },
  comments: { legal: true, annotation: false, jsdoc: false },
};

/** Each of these is one file with all that it imports, less what those before it hold. The quickest commands need no others. */
const HOT_CHUNKS = {
  base: /src\/(sandbox\/relay-client|system\/(errors|language|secrets|text)|workspace\/paths)\.ts/,
  commands: /src\/cli\/program\.ts/,
  board: /src\/operations\/tasks\/report-back\.ts/,
  templates: /src\/workspace\/templates\.ts/,
  status: /src\/views\/status\.ts/,
};

rmSync('dist', { recursive: true, force: true });

// Every `tasks append` is a new process, and Node starts a few large CommonJS files fastest.
// All files lie two folders below the package's root, which is where PACKAGE_ROOT expects them.
await build({
  ...forNode,
  input: {
    'cli/main': 'src/cli/main.ts',
    'subagent/main': 'src/subagent/main.ts',
    'sandbox/warden': 'src/sandbox/warden.ts',
    'workers/hop': 'src/workers/hop-main.ts',
    'workers/relay': 'src/workers/relay-main.ts',
    'web/thread': 'src/web/thread.ts',
    'web/answer-thread': 'src/web/answer/thread.ts',
    'results/query-thread': 'src/results/query-thread.ts',
  },
  output: {
    ...compact,
    dir: 'dist',
    format: 'cjs',
    strict: true,
    chunkFileNames: 'chunks/[name]-[hash].js',
    codeSplitting: { groups: Object.entries(HOT_CHUNKS).map(([name, test]) => ({ name, test })) },
  },
});
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
// `npm link` does this only once, and every build makes the file anew.
chmodSync('dist/cli/main.js', 0o755);

await build({ ...forNode, input: 'src/index.ts', output: { ...compact, dir: 'dist/library', format: 'esm' } });
writeFileSync('dist/library/package.json', '{ "type": "module" }\n');

// The web board's page, with its libraries, so that it loads nothing from anywhere else. Rolldown does not bundle CSS.
await buildPage({
  entryPoints: ['index.html', 'icon.svg', 'main.tsx', 'style.css'].map((name) => `src/web/page/${name}`),
  outdir: 'dist/page',
  loader: { '.html': 'copy', '.svg': 'copy' },
  bundle: true,
  format: 'esm',
  minify: true,
  logLevel: 'warning',
});

// PDF.js's character maps, fonts and image decoders, with their licences. The rest of that package, 70 MB, is not needed.
for (const folder of ['cmaps', 'standard_fonts', 'wasm'])
  cpSync(new URL(folder, import.meta.resolve('pdfjs-dist/package.json')), `dist/${folder}`, {
    recursive: true,
    filter: (file) => !file.endsWith('.js'),
  });
// unpdf's own copy of this file cannot decode JPEG 2000.
cpSync(new URL('build/pdf.worker.min.mjs', import.meta.resolve('pdfjs-dist/package.json')), 'dist/wasm/pdf.worker.mjs');

await buildPrices('dist/prices');

// The library's types name nothing from inside, so its one file gives them all, with no need to check the whole program.
const { transpileDeclaration } = createRequire(import.meta.url)('typescript');
const declared = transpileDeclaration(readFileSync('src/index.ts', 'utf8'), { reportDiagnostics: true });
if (declared.diagnostics.length > 0) throw new Error(`src/index.ts: ${declared.diagnostics[0].messageText}`);
writeFileSync('dist/library/index.d.ts', declared.outputText);
