import { existsSync, realpathSync, statSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { relayOfSandbox } from '../sandbox/relay-client.js';
import { isEncoding, unknownEncoding } from '../system/decode.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { redact } from '../system/secrets.js';
import { defaultWorkspace, PROGRAM, type Workspace, workspaceAt } from '../workspace/paths.js';

export const EXIT = { done: 0, failed: 1, badInput: 2, waiting: 3, interrupted: 130 } as const;

export interface Invocation<Options> {
  workspace: Workspace;
  /** The command's arguments, in the order that it declares them. */
  args: string[];
  options: Options;
  /** A person is at a terminal and can be asked. */
  canPrompt: boolean;
}

export interface Output {
  json: unknown;
  text: string;
  /** Default: done. */
  exit?: number;
  onPrinted?(): Promise<void>;
}

/** A commander action that prints its result as text or, with `--json`, as one document. */
export function action<Options = object>(
  run: (invocation: Invocation<Options>) => Promise<Output>,
): (this: Command) => Promise<void> {
  return async function (this: Command): Promise<void> {
    const options = this.optsWithGlobals();
    const workspace = options.workspace ? workspaceAt(options.workspace) : defaultWorkspace();
    if (existsSync(workspace.root) && !statSync(workspace.root).isDirectory()) {
      throw new InputError(`${workspace.root}: is a file, and a workspace is a folder. Name another with --workspace.`);
    }
    const relay = relayOfSandbox();
    if (relay && realpathSync(relay.workspace) === (existsSync(workspace.root) && realpathSync(workspace.root)))
      return (await import('./relayed.js')).runOutside(relay, this.name());
    const output = await run({
      workspace: this.name() === 'relocate' ? workspace : await opened(workspace),
      args: this.args,
      options: options as Options,
      canPrompt: Boolean(process.stdin.isTTY && process.stderr.isTTY),
    });
    const printed = options.json ? JSON.stringify(output.json, null, 2) : printable(output.text);
    if (printed) process.stdout.write(`${printed}\n`);
    process.exitCode = output.exit ?? EXIT.done;
    await output.onPrinted?.();
  };
}

/** The code that follows a move is loaded only after one. */
async function opened(workspace: Workspace): Promise<Workspace> {
  const settled = (await import('../workspace/place.js')).settledWorkspace(workspace);
  return settled ?? (await import('../housekeeping/relocation/relocate.js')).openWorkspace(workspace, notify);
}

/** An `action` whose module is loaded only when its command runs. */
export function lazyAction<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, (invocation: Invocation<never>) => Promise<Output>>>,
  name: Name,
): (this: Command) => Promise<void> {
  return action<never>(async (invocation) => (await load())[name](invocation));
}

export function withExample(command: Command, example: string): Command {
  return command.addHelpText('after', `\nExample:\n  ${PROGRAM} ${example}`);
}

/** Progress and notices go to stderr, so that stdout holds only the result. */
export function notify(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printError(message: string, asJson: boolean): void {
  notify(t`error: ${message}`);
  if (asJson) process.stdout.write(`${JSON.stringify({ error: redact(message) }, null, 2)}\n`);
}

/** Models and web pages must not be able to drive the terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(redact(text)).replace(/[^\P{Cc}\n\t]/gu, '');
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  if (!Number.isSafeInteger(Number(text))) throw new InvalidArgumentError('That is too large.');
  return Number(text);
}

export function encodingOption(description = 'the encoding of text that is not UTF-8, such as gbk'): Option {
  return new Option('--encoding <name>', description).argParser((name) => {
    if (!isEncoding(name)) throw new InvalidArgumentError(t`That ${unknownEncoding()}`);
    return name;
  });
}

/** For an option that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
