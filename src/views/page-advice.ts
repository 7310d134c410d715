import type { Language } from '../system/text.js';
import { PROGRAM } from '../workspace/paths.js';
import { inChinese } from './english-reasons.js';

type Wording<Text> = [en: Text, zh: Text];

const NOTHING: Wording<string> = ['', ''];

/** Journals hold this advice as it was written, in either language, so it can be changed only when it is shown. */
export const REWORDINGS: [forTerminal: (string | RegExp)[], forPage: Wording<string>][] = [
  [
    [
      `No model is set. Run \`${PROGRAM} init\`, or set OPENCLAW_MODEL with OPENAI_BASE_URL, OPENAI_API_KEY or both.`,
      /尚未设置模型。请运行 `\S+ init`，或设置 OPENCLAW_MODEL，并至少设置 OPENAI_BASE_URL 和 OPENAI_API_KEY 中的一个。/g,
    ],
    [
      `No model is set. Run \`${PROGRAM} init\` in a terminal, or start the board again from a shell that has OPENCLAW_MODEL and its key.`,
      `尚未设置模型。请在终端里运行 \`${PROGRAM} init\`，或在设有 OPENCLAW_MODEL 及其密钥的终端里重新启动任务板。`,
    ],
  ],
  [
    [
      'Name its encoding, as with --encoding gbk or --encoding windows-1252, or save it as UTF-8.',
      '请指定编码，如 --encoding gbk 或 --encoding windows-1252，或另存为 UTF-8。',
    ],
    [
      'Save it as UTF-8, or give its `encoding` in the plan or in the form for a new job.',
      '请另存为 UTF-8，或在计划或“新任务”表单中指定它的编码。',
    ],
  ],
  [
    ['Name its encoding, as with --encoding gbk.', '请指定编码，如 --encoding gbk。'],
    ['Give its `encoding` in the plan.', '请在计划中写明它的 `encoding`。'],
  ],
  [
    [
      'Convert it or, if it is UTF-16 text, give --encoding utf-16le.',
      '请转换格式；如果它是 UTF-16 文本，请加上 --encoding utf-16le。',
    ],
    [
      'Convert it or, if it is UTF-16 text, give it `encoding: utf-16le` in the plan.',
      '请转换格式；如果它是 UTF-16 文本，请在计划中写明 `encoding: utf-16le`。',
    ],
  ],
  [
    [
      'Give it one file or page: --source, or `sources` in a plan.',
      '请给它一个文件或网页：用 --source，或在计划中写明 `sources`。',
    ],
    ['Give it one file or page: `sources` in its plan.', '请在计划的 `sources` 中给它一个文件或网页。'],
  ],
  [
    [
      'A command cannot be sampled. It runs in a spawn without --sample.',
      '命令无法抽样，将在不带 --sample 的 spawn 中执行。',
    ],
    ['A command cannot be sampled. It runs with the rest.', '命令无法抽样，将随其余部分一起执行。'],
  ],
  [[' Spawn again for the rest.', '再次 spawn 即可执行其余部分。'], NOTHING],
  [[/^🔮 /gmu], NOTHING],
  // A page gets the planner's notices when planning is over.
  [[/Opening the sources, to see what can be read\. ?/g, /正在打开来源，查看哪些可以读取。 ?/g], NOTHING],
  [
    [
      'This job can change no code. To have it work on this repository, add --repo .',
      '这个任务不能修改代码。如要让它修改这个仓库，请加上 --repo .',
    ],
    [
      `This job can change no code. To work on this repository, run \`${PROGRAM} tasks run GOAL --repo .\` in a terminal.`,
      `这个任务不能修改代码。如要修改这个仓库，请在终端里运行 \`${PROGRAM} tasks run 目标 --repo .\`。`,
    ],
  ],
  [
    [', or give a plan with --file.', '，或用 --file 给出计划。'],
    ['.', '。'],
  ],
  [
    [/^--budget: /g, /^--budget：/g],
    ['The new total: ', '新的预算总额：'],
  ],
  [
    [
      'Give a higher total with --budget, as in 8M, cost=5, time=2h or hops=400.',
      '请用 --budget 给出更高的总额，如 8M、cost=5、time=2h 或 hops=400。',
    ],
    [
      'Give a higher total, as in 8M, cost=5, time=2h or hops=400.',
      '请填写更高的总额，如 8M、cost=5、time=2h 或 hops=400。',
    ],
  ],
  [
    [/To finish, spawn with --budget (\S+)/g, /要完成，请在 spawn 时加上 --budget (\S+)/g],
    ['It will stop there, and ask for a new total, such as $1', '届时会停下，请你填写新的总额，如 $1'],
  ],
  [[' To call the model anyway, add --synthesis.', '如仍要调用模型，请加上 --synthesis。'], NOTHING],
  [[' To overwrite it, add --force.', '如需覆盖，请加上 --force。'], NOTHING],
  [
    ['Name another file with --out.', '请用 --out 另外指定一个文件。'],
    [
      `Run \`${PROGRAM} tasks aggregate --out FILE\` in a terminal.`,
      `请在终端里运行 \`${PROGRAM} tasks aggregate --out 文件\`。`,
    ],
  ],
  [[' Give it after the id, in quotes.', '请把它加上引号，写在 ID 之后。'], NOTHING],
  [
    ['To do it again, use `tasks redo`.', '如要再做一次，请用 `tasks redo`。'],
    ['To do it again, choose Redo.', '如要再做一次，请点“重做”。'],
  ],
  [
    ['Reopen it with `tasks retry` first.', '请先用 `tasks retry` 重新打开它。'],
    ['Reopen it first.', '请先重新打开它。'],
  ],
];

/** A message, with its advice of flags and arguments put in terms of what a person at the page can do. */
export function forPage(message: string, language: Language = 'en'): string {
  const isChinese = language === 'zh';
  let text = isChinese ? inChinese(message) : message;
  for (const [forTerminal, [en, zh]] of REWORDINGS)
    for (const advice of forTerminal) text = text.replaceAll(advice, isChinese ? zh : en);
  return text;
}
