import type { Language } from '../system/text.js';
import { PROGRAM } from '../workspace/paths.js';
import { inChinese } from './stock-messages.js';

/** Journals hold this advice as it was written, so it can be changed only when it is shown. */
const REWORDINGS: [forTerminal: string | RegExp, en: string, zh: string][] = [
  [
    `No model is set. Run \`${PROGRAM} init\`, or set OPENCLAW_MODEL with OPENAI_BASE_URL, OPENAI_API_KEY or both.`,
    `No model is set. Run \`${PROGRAM} init\` in a terminal, or start the board again from a shell that has OPENCLAW_MODEL and its key.`,
    `尚未设置模型。请在终端里运行 \`${PROGRAM} init\`，或在设有 OPENCLAW_MODEL 及其密钥的终端里重新启动任务板。`,
  ],
  [
    'Name its encoding, as with --encoding gbk or --encoding windows-1252, or save it as UTF-8.',
    'Save it as UTF-8, or give its `encoding` in the plan or in the form for a new job.',
    '请另存为 UTF-8，或在计划或“新任务”表单中指定它的编码。',
  ],
  ['Name its encoding, as with --encoding gbk.', 'Give its `encoding` in the plan.', '请在计划中写明它的 `encoding`。'],
  [
    'Convert it or, if it is UTF-16 text, give --encoding utf-16le.',
    'Convert it or, if it is UTF-16 text, give it `encoding: utf-16le` in the plan.',
    '请转换格式；如果它是 UTF-16 文本，请在计划中写明 `encoding: utf-16le`。',
  ],
  [
    'Give it one file or page: --source, or `sources` in a plan.',
    'Give it one file or page: `sources` in its plan.',
    '请在计划的 `sources` 中给它一个文件或网页。',
  ],
  [
    'A command cannot be sampled. It runs in a spawn without --sample.',
    'A command cannot be sampled. It runs with the rest.',
    '命令无法抽样，将随其余部分一起执行。',
  ],
  [' Spawn again for the rest.', '', ''],
  [/^🔮 /gmu, '', ''],
  // A page gets the planner's notices when planning is over.
  [/Opening the sources, to see what can be read\. ?/g, '', ''],
  [
    'This job can change no code. To have it work on this repository, add --repo .',
    `This job can change no code. To work on this repository, run \`${PROGRAM} tasks run GOAL --repo .\` in a terminal.`,
    `这个任务不能修改代码。如要修改这个仓库，请在终端里运行 \`${PROGRAM} tasks run 目标 --repo .\`。`,
  ],
  [', or give a plan with --file.', '.', '.'],
  [/^--budget: /g, 'The new total: ', '新的预算总额：'],
  [
    'Give a higher total with --budget, as in 8M, cost=5, time=2h or hops=400.',
    'Give a higher total, as in 8M, cost=5, time=2h or hops=400.',
    '请填写更高的总额，如 8M、cost=5、time=2h 或 hops=400。',
  ],
  [
    /(?:To finish, spawn with|要完成，请在 spawn 时加上) --budget (\S+)/g,
    'It will stop there, and ask for a new total, such as $1',
    '届时会停下，请你填写新的总额，如 $1',
  ],
  [' To call the model anyway, add --synthesis.', '', ''],
  [' To overwrite it, add --force.', '', ''],
  [
    'Name another file with --out.',
    `Run \`${PROGRAM} tasks aggregate --out FILE\` in a terminal.`,
    `请在终端里运行 \`${PROGRAM} tasks aggregate --out 文件\`。`,
  ],
  [' Give it after the id, in quotes.', '', ''],
  ['To do it again, use `tasks redo`.', 'To do it again, choose Redo.', '如要再做一次，请点“重做”。'],
  ['Reopen it with `tasks retry` first.', 'Reopen it first.', '请先重新打开它。'],
];

/** A message, with its advice of flags and arguments put in terms of what a person at the page can do. */
export function forPage(message: string, language: Language = 'en'): string {
  const isChinese = language === 'zh';
  return REWORDINGS.reduce(
    (text, [forTerminal, en, zh]) => text.replaceAll(forTerminal, isChinese ? zh : en),
    isChinese ? inChinese(message) : message,
  );
}
