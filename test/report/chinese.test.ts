import { rmSync } from 'node:fs';
import { PDFString } from 'pdf-lib';
import { expect, test, vi } from 'vitest';
import { drawnPdf } from '../support/pdfs.js';
import { quickBoard } from '../support/quick-board.js';
import { webServer } from '../support/toolbox.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const plan = { project: '景点', goal: '整理京都景点' };
const harvest = (name, sources) => ({ name, goal: '读取景点', skill: 'harvest', input: '^- (.+)$', sources });
const englishIn = (text) => text.replace(/openclaw-tasks[ a-z-]+|--encoding \w+/g, '').match(/\b[A-Za-z]+ [a-z]+\b/g);

test('the mistakes of a Chinese plan are told in Chinese, though it fails its schema', async () => {
  const subtask = { name: '甲', goal: '读', batch: '3', date: '昨天', depends_on: ['丙'], sources: ['无.md'] };
  const { message } = await quickBoard([subtask], { plan: { ...plan, colour: 1 } })
    .run()
    .catch((error) => error);
  expect(message.split('\n').slice(1, 4)).toEqual([
    '  - subtasks[0].batch：期望数字，实际接收文本。请去掉它的引号。',
    '  - subtasks[0].date：应为日期，如 2026-04-26',
    '  - colour：未知的键。请检查拼写，或删掉它。',
  ]);
  expect(message).toMatch(/没有子任务“丙”.*无\.md 不存在/s);
  expect(englishIn(message)).toBeNull();
});

test.each([
  ['goal: 整理景点', undefined, '不是有效的 YAML：第 2 行第 11 列'],
  ['language: zh', undefined, '不是有效的 YAML'],
  ['goal: 整理景点', 'en', 'is not valid YAML'],
])('a plan that is no YAML, with "%s" and the language %s, is told: %s', async (line, language, said) => {
  const box = quickBoard([], { files: { 'plan.yaml': `${line}\nsubtasks: a: b\n` } });
  await expect(box.run({ language })).rejects.toThrow(said);
});

test('the sources that a Chinese job cannot read are explained in Chinese', async () => {
  const { url } = await webServer((request, response) => response.writeHead(Number(request.url.slice(1))).end('x'));
  const locked = await drawnPdf(({ pdf: { context } }) => {
    const key = PDFString.of('k'.repeat(32));
    context.trailerInfo.Encrypt = context.obj({ Filter: 'Standard', V: 1, R: 2, O: key, U: key, P: -4 });
  });
  const files = {
    '好.md': '- 清水寺',
    '消失.md': '- 金阁寺',
    '空.docx': '',
    '坏.xlsx': 'PK\x03\x04xxxx',
    '坏.pdf': '%PDF-1.4 xx',
    '加密.pdf': Buffer.from(locked),
    '编码.txt': Buffer.from('c4e3bac3', 'hex'),
  };
  const box = quickBoard([harvest('文件', Object.keys(files)), harvest('网页', [`${url}/404`, `${url}/403`])], {
    plan: { ...plan, output: 'out.md' },
    files,
  });
  let question = '';
  const approve = (asked) => {
    question = asked;
    rmSync(box.path('消失.md'));
    return true;
  };
  await box.run({ approve });

  const report = box.read('out.md');
  for (const reason of [
    '没有这个文件',
    '是空的',
    '已损坏',
    '无法作为 PDF 读取',
    '已加密',
    '不是 UTF-8 文本',
    '返回了 404',
    '需要登录',
  ])
    expect(report).toContain(reason);
  expect(question).toContain('加密.pdf：已加密');
  expect(englishIn([question, report, box.statusText('文件'), box.statusText('网页')].join('\n'))).toBeNull();
});
