import { ask as askAgents } from '../ask/ask.js';
import { askLogs, metrics as countMetrics } from '../ask/metrics.js';
import type { AskResponse } from '../ask/response.js';
import { t } from '../system/language.js';
import { EXIT, type Invocation, notify, type Output, printable, printError } from './action.js';
import { type SourceFlags, sourcesOf } from './source-flags.js';

interface AskFlags extends SourceFlags {
  answer?: string;
  json?: boolean;
}

const EXITS: Record<AskResponse['status'], number> = {
  answered: EXIT.done,
  rejected: EXIT.failed,
  failed: EXIT.failed,
  no_model: EXIT.badInput,
  blocked: EXIT.waiting,
  question: EXIT.waiting,
  stopped: EXIT.waiting,
};

export async function ask({ workspace, args, options }: Invocation<AskFlags>): Promise<Output> {
  const stopping = new AbortController();
  const onSignal = (): void => stopping.abort();
  process.once('SIGINT', onSignal).once('SIGTERM', onSignal);
  try {
    const { status } = await askAgents(workspace, {
      request: args[0] ?? '',
      sources: sourcesOf(options),
      encoding: options.encoding,
      answer: options.answer,
      signal: stopping.signal,
      onLog: (line) => notify(JSON.stringify(line)),
      deliver: (response) => (options.json ? print(JSON.stringify(response, null, 2)) : printAsText(response)),
    });
    return { json: undefined, text: '', exit: stopping.signal.aborted ? EXIT.interrupted : EXITS[status] };
  } catch (error) {
    // After its work has begun, an aborted request gives a response and does not throw.
    if (!(error instanceof Error && error.name === 'AbortError')) throw error;
    printError(t`Stopped waiting. The same request goes on in the other process.`, Boolean(options.json));
    return { json: undefined, text: '', exit: EXIT.interrupted };
  } finally {
    process.off('SIGINT', onSignal).off('SIGTERM', onSignal);
  }
}

export async function metrics({ workspace }: Invocation<object>): Promise<Output> {
  const json = countMetrics(workspace);
  const rows = Object.entries(json).map(([name, value]) => `${name.padEnd(21)}${value ?? '-'}`);
  return { json, text: rows.join('\n') };
}

export async function logs({ workspace, args }: Invocation<object>): Promise<Output> {
  const lines = askLogs(workspace, args[0]);
  return { json: { logs: lines }, text: lines.map((line) => JSON.stringify(line)).join('\n') };
}

async function printAsText({ content, error, full_content_file: file }: AskResponse): Promise<void> {
  if (content !== error) await print(printable(file ? `${content} → ${file}` : content));
  if (error) notify(error);
}

/** Resolves once the text has been flushed. */
function print(text: string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(`${text}\n`, () => resolve()));
}
