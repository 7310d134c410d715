import { callRelay, type Relay } from '../sandbox/relay-client.js';
import { readStdin } from './stdin.js';

/** Has this command line run outside the sandbox, and prints what it printed there. */
export async function runOutside(relay: Relay, command: string): Promise<void> {
  const stdin = command === 'append' ? await readStdin() : '';
  const { status, stdout, stderr } = await callRelay(relay, {
    words: process.argv.slice(2),
    cwd: process.cwd(),
    stdin,
  });
  process.stdout.write(stdout);
  process.stderr.write(stderr);
  process.exitCode = status;
}
