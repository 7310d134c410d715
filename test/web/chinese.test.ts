import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, onTestFinished, test } from 'vitest';
import { overBudget } from '../../src/board/budget.js';
import { appendUnit } from '../../src/board/data-file.js';
import { updateProject } from '../../src/board/project.js';
import { stoppedByPerson } from '../../src/board/reopening.js';
import { noModel } from '../../src/models/connect.js';
import { WaitNotices } from '../../src/models/gate/wait-notices.js';
import { supervisorLease } from '../../src/supervisor/leases.js';
import { forPage, REWORDINGS } from '../../src/views/page-advice.js';
import { languageFor } from '../../src/web/language.js';
import { rig } from '../report/rig.js';
import { browserTest } from '../support/browser.js';
import { emit, metaSkill } from '../support/skills.js';
import { button, card, follow, overflowOf, textsOf } from './locators.js';
import { served } from './served.js';

/** Terms that the Chinese templates keep, units, and the names of files and of kinds of steps. */
const KEPT = /\btokens?\b|\bkB\b|\S*\.(md|csv)\b|\bopenclaw-tasks\b|\buser_input\b|\btool_call\b|\b(cost|time|hops)=/gi;
/** Paths, and the names of formats and encodings. */
const NAMES = /\/\S+|\b(CSV|XLSX|MB|UTF-8|OPEN\w+)\b|^(windows-\d+|gbk|big5|shift_jis|euc-kr|utf-16le)$/g;

/** Each text, label, title and placeholder that holds an English word. Commands and the text of files may. */
async function englishOn(page) {
  await page.waitForFunction(() => document.querySelector('main > *') && !document.querySelector('.loading'));
  const texts = await page.evaluate(() => [
    document.title,
    ...[...document.body.querySelectorAll('*:not(code, pre, noscript, .markdown *)')].flatMap((element) => [
      ...[...element.childNodes].flatMap((node) => (node.nodeType === Node.TEXT_NODE ? node.data : [])),
      ...['aria-label', 'title', 'placeholder', 'alt'].flatMap((name) => element.getAttribute(name) ?? []),
    ]),
  ]);
  return texts.filter((text) => /[a-z]{2}/i.test(text.replace(NAMES, '').replace(KEPT, '')));
}

function waitOf(state, call) {
  let told = null;
  new WaitNotices({ address: '127.0.0.1:1', outageMs: 1000 }, (wait) => (told = wait)).onWaiting(state, call);
  return told;
}

const outage = () => waitOf({ trouble: { since: 0, failedProbes: 1 } }, { isHeld: true });
const usedUp = overBudget('project', { tokens: 5 }, { tokens: 5 }, ['tokens']);

test('any Chinese tag gives Chinese, and every other English', () => {
  const tags = ['zh', 'zh-CN', 'ZH-Hant-TW', 'zh,en;q=0.9', 'en-US,zh;q=0.9', 'zha', 'ja', '', undefined];
  expect(tags.map((tag) => languageFor(tag)).join(' ')).toBe('zh zh zh zh en en en en en');
});

test('a stock message is translated, and a text that only quotes one is not', () => {
  const rate = (pace) => waitOf({ pace }, { waitMs: 5000 }).text;
  const stock = [
    outage().text,
    rate({ nextAt: 0 }),
    rate({ nextAt: 1e12, limit: 1 }),
    stoppedByPerson().reason,
    usedUp,
  ];
  for (const message of stock) expect(forPage(message, 'zh').replace(KEPT, '')).not.toMatch(/[a-z]/i);
  expect(forPage(noModel(), 'zh')).toMatch(/^尚未设置模型。.*任务板。$/);
  const quoted = `The log says: ${stoppedByPerson().reason}`;
  expect(forPage(quoted, 'zh')).toBe(quoted);
});

test('the Chinese advice that a page rewords is still what the messages say', () => {
  const written = globSync('templates/zh/**').map((file) => readFileSync(file, 'utf8'));
  const isWritten = (advice) => written.some((text) => text.replaceAll(advice, '') !== text);
  const chinese = REWORDINGS.flatMap(([forTerminal]) => forTerminal).filter((advice) => /\p{Script=Han}/u.test(advice));
  expect(chinese.filter((advice) => !isWritten(advice))).toEqual([]);
});

browserTest('a Chinese browser gets no English in any view, also of an English project', async (newPage) => {
  const fields = [
    { name: 'city', required: true, prompt: '去哪里？' },
    { name: 'days', type: 'integer', max: 9, prompt: '去几天？' },
    { name: 'fly', type: 'boolean', prompt: '坐飞机吗？' },
  ];
  const ask = { id: 'q', kind: 'user_input', clarify: { intro: '请填写行程。', fields } };
  const skill = metaSkill([ask, emit('s', '- {{ outputs.q }}', { depends_on: ['q'] })], { name: 't' });
  const files = {
    'workspace/skills/t/SKILL.md': skill,
    '笔记.md': '甲',
    '工单.csv': '内容\n多扣了钱\n',
    '仓库/甲.md': '甲\n',
  };
  const box = rig(files);
  const work = (name, more) => ({ name, goal: '整理资料', skill: 't', resources: [], state: 'waiting', ...more });
  const plan = (name, subtasks, more) => box.project(subtasks, { project: name, goal: '做一次调研', ...more });
  const approve = (name) =>
    updateProject(box.workspace, name, (stored) => void Object.assign(stored, { approved_at: stored.created_at }));
  const hold = (lease) => {
    lease.take();
    onTestFinished(() => lease.release());
  };

  await plan('旧项目', [work('访谈', { state: 'done', data: '- 价格太高', sources: ['笔记.md'] })], { language: 'en' });
  box.track('访谈').record({ type: 'steered', text: '短一些' });
  await box.aggregate();
  const tickets = { skill: undefined, sources: ['工单.csv'], each: 'row', fields: { 金额: { type: 'integer' } } };
  await plan('标注', [work('工单', { ...tickets, state: 'done' })]);
  const header = { key: '1', attempt: 1, source: box.path('工单.csv'), columns: ['内容'], rows: 1 };
  appendUnit(box.track('工单').subtask.files.data, header, '- {"_row":2,"内容":"多扣了钱","金额":20}');
  const commit = 'git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a';
  execFileSync('sh', ['-c', commit], { cwd: box.path('仓库'), env: box.env });
  await plan('改动', [work('改字', { skill: undefined, command: ['true'], state: 'done' })], { repo: '仓库' });
  await plan('行程', [work('问路')]);
  await approve('行程');
  await box.cli(['tasks', 'spawn', '行程', '--yes']);
  await plan('新项目', [work('初稿')], { language: 'en' });
  const crowd = Array.from({ length: 50 }, (_, n) => work(`城市${n}`, { depends_on: ['出错'] }));
  await plan('调研', [...['出错', '超支', '提议', '交付', '等候'].map((name) => work(name)), ...crowd]);
  await approve('调研');
  hold(supervisorLease(box.workspace, '调研'));
  const stop = (name, state, more) =>
    box.track(name).record({ type: 'verdict', state, failures: 0, refusals: 0, ...more });
  stop('出错', 'blocked', { reason: '数据库被锁定。', failures: 1 });
  stop('超支', 'partial', { cause: 'budget', reason: usedUp });
  stop('提议', 'need_user', { cause: 'proposal', reason: '可以执行吗？' });
  stop('交付', 'need_user', { cause: 'proof', reason: '可能已经发出。' });
  const away = box.track('等候');
  hold(away.lease);
  away.record({ type: 'hop_start', hop: 1, pid: process.pid, data_bytes: 0, completed: 0, total: 9, next: '' });
  away.record({ type: 'model_call', model: 'local', input: 1000, output: 234, is_estimate: true });
  away.record({ type: 'server_wait', wait: outage() });

  const viewport = { width: 375, height: 700 };
  const [{ url }, page] = await Promise.all([served(box), newPage({ locale: 'zh-CN', viewport })]);
  const english = new Set();
  const look = async () => {
    for (const text of await englishOn(page)) english.add(text);
    expect(await overflowOf(page)).toBe(0);
  };
  await page.goto(url.href);
  await button(page, '批准并启动').waitFor();
  expect(await page.locator('html').getAttribute('lang')).toBe('zh-CN');
  await page
    .getByText(/\d{4}年\d+月\d+日/)
    .first()
    .waitFor();
  await card(page, '问路').getByLabel('去哪里？').fill(' ');
  await button(card(page, '问路'), '回答').click();
  await page.getByText('此项必填。').waitFor();
  await look();

  for (const name of ['放弃…', '留言…', '清理…']) {
    await button(page, name).first().click();
    await page.getByRole('dialog').waitFor();
    await look();
    await button(page, '取消').click();
  }
  await card(page, '超支').getByLabel('新的预算总额').fill('很多');
  await button(page, '提高预算并继续').click();
  await page.getByRole('alert').getByText('无法识别“很多”').waitFor();

  const subtasks = ['访谈', '问路', '出错'].map((name) => [name, `subtask=${box.track(name).subtask.id}`]);
  for (const [name, route] of [...['调研', '旧项目'].map((name) => [name, `project=${name}`]), ...subtasks]) {
    await page.evaluate((hash) => location.assign(`#${hash}`), route);
    await page.getByRole('heading', { level: 1, name }).waitFor();
    for (const tab of await page.locator('.tabs a').all()) {
      await tab.click();
      await tab.and(page.locator('[aria-current]')).waitFor();
      await look();
    }
  }
  await page.evaluate(() => location.assign('#project=标注'));
  await button(page, '20').click();
  await button(page, '更正').click();
  await page.getByRole('alert').getByText('它已经是这个值了。').waitFor();
  await page.getByLabel('正确的值').fill('很多');
  await button(page, '更正').click();
  await page.getByRole('alert').getByText('请填写整数').waitFor();
  await look();
  await button(page, '关闭').click();
  await page.evaluate(() => location.assign('#project=改动&tab=changes'));
  await page.locator('.card.change').waitFor();
  await look();
  await follow(page, '新任务');
  await page.getByText(/^从 .* 选取$/).click();
  await button(page, '打开 仓库').click();
  await page.getByRole('checkbox', { name: '甲.md' }).check();
  await look();
  await page.evaluate(() => location.assign('#subtask=无'));
  await page.getByText('任务板上没有子任务“无”。').waitFor();

  // While this process stands in for a subagent, the server that it started may not act as a person.
  away.lease.release();
  await follow(page, '任务板');
  await button(card(page, '出错'), '重试').click();
  expect(await textsOf(page.locator('.notice:not(:empty)'))).toEqual(['出错 将继续执行。']);
  // The outline was shown in Chinese, and the approval holds for the English one.
  await button(page, '批准并启动').click();
  await page.getByRole('status').getByText('新项目 已在后台执行。').waitFor();
  expect([...english]).toEqual([]);
});
