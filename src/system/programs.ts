import { randomUUID } from 'node:crypto';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { execa } from 'execa';
import { t } from './language.js';
import { endProcessTree, identify, markedEnvironment } from './processes.js';

const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;

// execa makes this signal fatal unless there is another listener. With one, a write past `ulimit -f` is a normal error.
process.on('SIGXFSZ', () => {});

export interface ProgramCall {
  /** The program and its arguments. There is no shell. */
  argv: string[];
  cwd: string;
  /** The whole environment. Default: this process's. */
  env?: NodeJS.ProcessEnv;
  stdin?: string | Uint8Array | Readable;
  /** Takes stdout a line at a time, in place of the result, so that only a line is limited in size. */
  onLine?(line: string): void;
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface ProgramResult {
  /** Undefined if it could not start, or was ended by a signal. */
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
  timedOut: boolean;
  /** Why it did not succeed, such as "exited with status 3". Undefined when it did. */
  problem: string | undefined;
  /** It failed after its sandbox had refused it something. */
  wasRefused?: boolean;
}

/**
 * Runs a program to its end. A time-out, too much output or the signal ends its descendants too.
 * It stays in our process group, so that ending a hop ends it. Throws only when the signal aborts.
 */
export async function runProgram(call: ProgramCall): Promise<ProgramResult> {
  call.signal?.throwIfAborted();
  const [program = '', ...args] = call.argv;
  const mark = randomUUID();
  const child = execa(program, args, {
    cwd: call.cwd,
    env: markedEnvironment(call.env ?? process.env, mark),
    extendEnv: false,
    input: call.stdin ?? '',
    reject: false,
    buffer: false,
  });
  const id = child.pid === undefined ? undefined : identify(child.pid);
  let cutShort: { problem: string; timedOut: boolean; ending: Promise<void> | undefined } | undefined;
  const cut = (problem: string, timedOut = false): void => {
    cutShort ??= { problem, timedOut, ending: id && endProcessTree(id, 1000, mark) };
  };

  const [stdout, stderr] = [child.stdout, child.stderr].map((stream) => {
    const chunks: Buffer[] = [];
    const lines = call.onLine && stream === child.stdout ? createInterface({ input: stream }) : undefined;
    let bytes = 0;
    stream.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > MAX_OUTPUT_BYTES) cut(t`printed more than ${MAX_OUTPUT_BYTES / 1024 / 1024} MB`);
      else if (!lines) chunks.push(chunk);
    });
    lines?.on('line', (line) => {
      bytes = 0;
      call.onLine?.(line);
    });
    return chunks;
  });
  // A background process that it left behind would hold the pipes open for ever.
  child.once('exit', () => {
    setTimeout(() => {
      child.stdout.destroy();
      child.stderr.destroy();
    }, 1000).unref();
  });

  const { timeoutMs } = call;
  const timer = timeoutMs && setTimeout(() => cut(t`timed out after ${timeoutMs / 1000} s`, true), timeoutMs);
  const onAbort = (): void => cut(t`was stopped`);
  call.signal?.addEventListener('abort', onAbort);
  const result = await child;
  clearTimeout(timer);
  call.signal?.removeEventListener('abort', onAbort);
  await cutShort?.ending;
  call.signal?.throwIfAborted();

  const text = (chunks: Buffer[] = []): string => new TextDecoder().decode(Buffer.concat(chunks));
  return {
    exitCode: result.exitCode,
    stdout: text(stdout),
    stderr: text(stderr),
    timedOut: cutShort?.timedOut ?? false,
    problem: cutShort?.problem ?? problemOf(result),
  };
}

function problemOf(result: { exitCode?: number; signal?: string; code?: string }): string | undefined {
  if (result.signal) return t`was killed by ${result.signal}`;
  if (result.exitCode === undefined) return t`could not be started (${result.code})`;
  return result.exitCode === 0 ? undefined : t`exited with status ${result.exitCode}`;
}

/** How a program ended, from a `problem` that was stored in either language. */
export function endingOf(problem = ''): {
  status?: number;
  neverStarted: boolean;
  timedOut: boolean;
  wasKilled: boolean;
} {
  const status = /^(?:exited with status|以状态码) (\d+)/.exec(problem)?.[1];
  return {
    status: status === undefined ? undefined : Number(status),
    neverStarted: /^(could not be started|无法启动)/.test(problem),
    timedOut: /^(timed out|运行 \S+ 秒后超时)/.test(problem),
    wasKilled: /^(was \w+ by|被) SIG/.test(problem),
  };
}

/** Where `runProgram` would find the program, or undefined. */
export function findProgram(program: string, cwd: string, path = process.env.PATH ?? ''): string | undefined {
  const folders = program.includes('/') ? ['.'] : path.split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, program)).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
