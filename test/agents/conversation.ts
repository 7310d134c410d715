import { existsSync, writeFileSync } from 'node:fs';

const call = (name, args) => ({ name, args });
const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;
const patch = (path, text) =>
  `apply_patch <<'END_OF_PATCH'\n*** Begin Patch\n*** Add File: ${path}\n${text.replace(/\n$/, '').replace(/^/gm, '+')}\n*** End Patch\nEND_OF_PATCH`;

/** Each program's tools, under the name of one that tells it from the others. */
const TOOLS = {
  Bash: {
    read: (file_path) => call('Read', { file_path }),
    write: (file_path, content) => call('Write', { file_path, content }),
    run: (command) => call('Bash', { command }),
  },
  exec_command: {
    read: (path) => call('exec_command', { cmd: `cat ${quoted(path)}` }),
    write: (path, text) => call('exec_command', { cmd: patch(path, text) }),
    run: (cmd) => call('exec_command', { cmd }),
  },
  read_file: {
    read: (file_path) => call('read_file', { file_path }),
    write: (file_path, content) => call('write_file', { file_path, content }),
    run: (command) => call('run_shell_command', { command }),
  },
  bash: {
    read: (path) => call('read', { path }),
    write: (path, content) => call('write', { path, content }),
    run: (command) => call('bash', { command }),
  },
  exec: {
    read: (path) => call('read', { path }),
    write: (path, content) => call('write', { path, content }),
    run: (command) => call('exec', { command }),
  },
};

export const usageOf = (input, output, cached = 0) => ({
  prompt_tokens: input,
  completion_tokens: output,
  total_tokens: input + output,
  prompt_tokens_details: { cached_tokens: cached },
  completion_tokens_details: { reasoning_tokens: 0 },
});

export const toolResults = ({ messages }) =>
  messages.filter(({ role }) => role === 'tool').map(({ content }) => JSON.stringify(content));

/**
 * A script for `modelServer` that any of the programs can follow. `conversations` maps a text of a subtask's brief to
 * its steps: `{read: PATH}`, `{write: PATH, text}`, `{run: COMMAND}`, `{call: {name, args}}` or `{say: TEXT}`, or a
 * function of the request that gives one. Claude Code must read a file before it replaces it.
 *
 * The step is chosen by what the request's history holds, so a session that is resumed goes on, and a new one starts
 * again. A step with `hold: FILE` creates that file and never answers, unless the file is there already.
 */
export function conversing(conversations, usage = usageOf(1000, 50, 800)) {
  return (request) => {
    const offered = new Set(request.tools?.map((tool) => tool.function.name));
    const tools = Object.entries(TOOLS).find(([name]) => offered.has(name))?.[1];
    const steps = Object.entries(conversations).find(([mark]) =>
      JSON.stringify(request.messages).includes(JSON.stringify(mark).slice(1, -1)),
    )?.[1];
    if (!tools || !steps) return { content: 'A title', usage };
    const said = steps.filter(
      ({ say }) => say && request.messages.some(({ role, content }) => role === 'assistant' && content === say),
    );
    const next = steps[Math.min(toolResults(request).length + said.length, steps.length - 1)];
    const step = typeof next === 'function' ? next(request) : next;
    if (step.hold && !existsSync(step.hold)) return new Promise(() => writeFileSync(step.hold, ''));
    if (step.status) return step;
    if (step.say) return { content: step.say, usage };
    const kind = ['read', 'write', 'run'].find((name) => name in step);
    return { calls: [step.call ?? tools[kind](step[kind], step.text)], usage };
  };
}
