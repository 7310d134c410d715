import { doctor as examine } from '../operations/workspace/doctor.js';
import { type ModelChoice, init as setUpModel } from '../operations/workspace/init.js';
import { InputError } from '../system/errors.js';
import { serverOf } from '../workspace/model-servers.js';
import { commandLine } from '../workspace/paths.js';
import { loadSettings } from '../workspace/settings.js';
import { EXIT, type Invocation, notify, type Output } from './action.js';
import { PROBLEM_WITH, tokensIn } from './init-answers.js';

const SERVERS = [
  { label: 'OpenAI', value: 'https://api.openai.com/v1' },
  { label: 'Anthropic', value: 'https://api.anthropic.com/v1' },
  { label: 'Ollama, on this machine', value: 'http://127.0.0.1:11434/v1' },
  { label: 'llama.cpp, on this machine', value: 'http://127.0.0.1:8080/v1' },
  { label: 'LM Studio, on this machine', value: 'http://127.0.0.1:1234/v1' },
  { label: 'Another Chat Completions server', value: '' },
];

export async function init({ workspace, options, canPrompt }: Invocation<ModelChoice>): Promise<Output> {
  const choice =
    canPrompt && !options.model ? await askForModel(options, loadSettings(workspace).model.base_url) : options;
  const { notes, ...model } = await setUpModel(workspace, choice, notify);
  const problem = model.tool_problem;
  const next = commandLine(workspace, 'tasks', 'run', 'GOAL', '--source', 'FILE');
  return {
    json: model,
    text: [
      `${problem ? '⚠️' : '✅'} ${model.model} answered. Saved in ${model.settings}`,
      ...(problem ? [`❌ ${problem}`] : []),
      ...notes,
      `Next: ${next}`,
    ].join('\n'),
    exit: problem ? EXIT.failed : EXIT.done,
  };
}

export async function doctor({ workspace }: Invocation<object>): Promise<Output> {
  const { paths, checks } = await examine(workspace);
  const marks = { ok: '✅', warning: '⚠️', failed: '❌' };
  const isHealthy = checks.every(({ result }) => result !== 'failed');
  const lines = [
    ...Object.entries(paths).map(([name, path]) => `${name.padEnd(10)} ${path}`),
    '',
    ...checks.map(({ name, result, detail }) => `${marks[result]} ${name}: ${detail.replaceAll('\n', '\n   ')}`),
  ];
  return { json: { ok: isHealthy, paths, checks }, text: lines.join('\n'), exit: isHealthy ? EXIT.done : EXIT.failed };
}

async function askForModel(given: ModelChoice, current: string | undefined): Promise<ModelChoice> {
  const { select, text } = await import('@clack/prompts');
  const output = process.stderr;
  const answered = (reply: string | symbol): string => {
    if (typeof reply === 'symbol') throw new InputError('Cancelled. Nothing was saved.');
    return reply.trim();
  };
  const ask = async (kind: keyof typeof PROBLEM_WITH, message: string, initialValue = ''): Promise<string> =>
    answered(
      await text({
        message,
        initialValue,
        output,
        validate: (value) => PROBLEM_WITH[kind](value?.trim() ?? ''),
      }),
    );

  // The current server comes first, so that a bare Enter does not send its key to another.
  const options = current
    ? [{ label: `The one that is set, at ${new URL(current).host}`, value: current }, ...SERVERS]
    : SERVERS;
  const chosen = given.baseUrl ?? answered(await select({ message: 'Where does the model run?', options, output }));
  const baseUrl = chosen || (await ask('address', 'Its address, such as https://host/v1'));
  const model = await ask('model', "The model's name", process.env.OPENCLAW_MODEL);
  const isLocal = /^https?:\/\/(127\.|localhost|\[::1\])/.test(baseUrl);
  const keyVariable =
    given.keyVariable ??
    (isLocal
      ? undefined
      : await ask(
          'variable',
          'The variable that holds your key (its name, not the key)',
          serverOf({ base_url: baseUrl }).keyVariable,
        ));
  const contextTokens =
    given.contextTokens ??
    tokensIn(await ask('window', 'Its context window on that server, in tokens', isLocal ? '4096' : '128000'));
  return { baseUrl, api: given.api, model, keyVariable, contextTokens };
}
