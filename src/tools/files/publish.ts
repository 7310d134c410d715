import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import * as z from 'zod';
import { replaceFile } from '../../system/durable.js';
import { Fault } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { isFolder, isWithin } from '../../system/real-paths.js';
import { safeName } from '../../system/text.js';
import { defineTool, type Tool } from '../tool.js';
import type { FilePolicy } from './file-policy.js';
import { filesUnder } from './walk.js';

const MAX_BYTES = 1024 * 1024 * 1024;

const publishArtifactArguments = z.object({
  path: z.string().min(1),
  name: z.string().optional(),
  mime: z.string().optional(),
  bundle: z.string().optional(),
  bundle_root: z.string().optional(),
});

export function publishArtifact({ files }: { files: FilePolicy }): Tool {
  return defineTool({
    name: 'publish_artifact',
    description: 'Deliver a finished file, or a folder with bundle=directory.',
    schema: publishArtifactArguments,
    run({ path, name, mime, bundle, bundle_root }) {
      const entry = files.toRead(path);
      let root = entry;
      if (bundle_root) root = files.toRead(bundle_root);
      else if (bundle === 'directory' && !isFolder(entry)) root = files.toRead(dirname(entry));
      if (!isWithin(root, entry)) throw new Fault('permanent', t`${path}: is not inside bundle_root, ${bundle_root}.`);

      const isInPlace = !name && isWithin(files.outputDir, root);
      const target = isInPlace ? root : join(files.outputDir, name ? safeName(name) : basename(root));
      const isPart = (file: string): boolean => files.mayRead(file) && (target === root || !isWithin(target, file));
      // All are checked before any is copied, so that a refusal leaves no half of a bundle.
      const copies = [...filesUnder([root], isPart)]
        .map(({ path, real }) => ({ path, real, stats: statSync(real, { throwIfNoEntry: false }) }))
        .flatMap(({ path, real, stats }) =>
          stats?.isFile()
            ? { from: real, to: files.toWrite(join(target, relative(root, path))), size: stats.size, mode: stats.mode }
            : [],
        );
      const bytes = copies.reduce((sum, { size }) => sum + size, 0);
      if (copies.length === 0) throw new Fault('permanent', t`${path}: holds no file to publish.`);
      if (bytes > MAX_BYTES) throw new Fault('permanent', t`${path}: is larger than 1 GB, which is the limit.`);
      for (const { from, to, mode } of copies) if (from !== to) replaceFile(to, readFileSync(from), mode);
      const published = join(target, relative(root, entry));
      return JSON.stringify({ status: 'published', path: published, mime, files: copies.length, bytes });
    },
  });
}
