import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The folder that holds this package's `templates`, `skills` and `dist`. */
export const PACKAGE_ROOT: string = resolve(fileURLToPath(import.meta.url), '../../..');
