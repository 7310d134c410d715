// Every hop and every `tasks append` is a new process, and a bundle starts faster than its loose modules.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: ['src/cli/main.ts', 'src/subagent/main.ts'],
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
  external: ['@modelcontextprotocol/sdk', '@openai/agents', 'chokidar', 'pdfjs-dist', 'trash', 'turndown', 'unpdf'],
  // The CommonJS packages in the bundle call `require` for Node's own modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
