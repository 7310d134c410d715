import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { streamSSE } from 'hono/streaming';
import type * as z from 'zod';
import { checkShape } from '../system/documents.js';
import { InputError, messageOf } from '../system/errors.js';
import { forReader } from '../system/language.js';
import { PACKAGE_ROOT } from '../system/package-root.js';
import { redact } from '../system/secrets.js';
import type { Language } from '../system/text.js';
import { LiveBoard } from '../views/live-board.js';
import { forPage } from '../views/page-advice.js';
import type { Workspace } from '../workspace/paths.js';
import { actsOn } from './acts.js';
import { AnswerThreads } from './answer/answer-threads.js';
import { download } from './answer/routes.js';
import { upload } from './job/routes.js';
import { languageFor } from './language.js';
import { ACTS, type Act, READS, type Read } from './protocol.js';
import { readsOf } from './reads.js';
import { WORDS } from './words.js';

const MAX_BODY_BYTES = 1024 * 1024;

/** These, from the package, are the only files that are served as they are. */
const ASSETS = {
  'index.html': 'text/html',
  'main.js': 'text/javascript',
  'style.css': 'text/css',
  'icon.svg': 'image/svg+xml',
};

/** The routes. `guard.ts` checks each request first. */
export function appFor(workspace: Workspace, token: string): Hono {
  const board = new LiveBoard(workspace);
  const answers = new AnswerThreads(board);
  const [reads, acts] = [readsOf(board, answers), actsOn(board, answers)];
  const app = new Hono();
  app.use((context, next) => forReader(languageOf(context), next));

  for (const [name, type] of Object.entries(ASSETS)) {
    const text = readFileSync(join(PACKAGE_ROOT, 'dist/page', name), 'utf8');
    const [path, body] = name === 'index.html' ? ['/', text.replaceAll('=TOKEN', `=${token}`)] : [`/${name}`, text];
    app.get(path, (context) => context.body(body, 200, { 'content-type': `${type}; charset=utf-8` }));
  }

  app.get('/changes', (context) =>
    streamSSE(context, async (stream) => {
      const gone = new AbortController();
      stream.onAbort(() => gone.abort());
      for await (const revision of board.changes(gone.signal))
        await stream.writeSSE({ data: String(revision), retry: 1000 });
    }),
  );

  for (const [name, schema] of Object.entries<z.ZodType>(READS)) {
    app.get(`/read/${name}`, async (context) => {
      const query = checkShape(schema, context.req.query(), name);
      board.catchUp();
      return reply(context, await reads[name as Read](query as never, languageOf(context)));
    });
  }

  app.get('/download', (context) => {
    board.catchUp();
    return download(context, answers);
  });

  const onError = (context: Context): Response => reply(context, { error: WORDS[languageOf(context)].tooLong }, 413);
  for (const [name, schema] of Object.entries<z.ZodType>(ACTS)) {
    app.post(`/act/${name}`, bodyLimit({ maxSize: MAX_BODY_BYTES, onError }), async (context) => {
      const input = checkShape(schema, await context.req.json().catch(() => undefined), name);
      board.sweep();
      const result = await acts[name as Act](input as never, languageOf(context)).finally(() => board.sweep());
      return reply(context, { ...result, message: forPage(result.message, languageOf(context)) });
    });
  }

  app.post('/upload', async (context) =>
    reply(context, await upload(workspace, context.req.query('name') ?? '', context.req.raw, languageOf(context))),
  );

  return app.onError((error, context) =>
    reply(context, { error: forPage(messageOf(error), languageOf(context)) }, error instanceof InputError ? 400 : 500),
  );
}

const languageOf = (context: Context): Language => languageFor(context.req.header('accept-language'));

/** A program may have written a key into a board file by hand. */
function reply(context: Context, value: unknown, status: 200 | 400 | 413 | 500 = 200): Response {
  return context.body(redact(JSON.stringify(value)), status, { 'content-type': 'application/json' });
}
