import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Bun's manual, which its package of types carries. The lock file pins it. */
export const MANUAL = fileURLToPath(new URL('../node_modules/bun-types/docs', import.meta.url));

/** Every page, in the order of their paths. */
export function readManual() {
  const paths = readdirSync(MANUAL, { recursive: true }).filter((path) => path.endsWith('.mdx'));
  return paths.sort().map((path) => ({ path, text: readFileSync(join(MANUAL, path), 'utf8') }));
}
