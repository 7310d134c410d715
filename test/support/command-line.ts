import { vi } from 'vitest';
import { runCommandLine } from '../../src/cli/program.js';
import { setLanguage } from '../../src/system/language.js';

/**
 * `box.cli` in the test's own process, which spares a start of Node. One call at a time, for a command that reads no
 * stdin.
 */
export async function cliHere(box, args) {
  const output = { stdout: '', stderr: '' };
  const spies = Object.keys(output).flatMap((name) => [
    vi.spyOn(process[name], 'on').mockReturnThis(),
    vi.spyOn(process[name], 'write').mockImplementation((text, onWritten) => {
      output[name] += text;
      if (typeof onWritten === 'function') onWritten();
      return true;
    }),
  ]);
  for (const name of ['OPENAI_BASE_URL', 'OPENAI_API_KEY', 'OPENCLAW_MODEL']) vi.stubEnv(name, '');
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  const folder = process.cwd();
  process.chdir(box.dir);
  try {
    const code = await runCommandLine([process.execPath, 'main.js', ...args]);
    return { code, ...output, json: args.includes('--json') ? JSON.parse(output.stdout) : undefined };
  } finally {
    process.exitCode = undefined;
    setLanguage('en');
    process.chdir(folder);
    for (const spy of spies) spy.mockRestore();
    vi.unstubAllEnvs();
  }
}
