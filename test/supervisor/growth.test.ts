import { rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readData } from '../../src/board/data-file.js';
import { readProject, updateProject } from '../../src/board/project.js';
import { board, counts, runCommandsWith, states } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { modelServer } from '../support/model-server.js';
import { shell } from '../support/project.js';
import { until } from '../support/sandbox.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

const finder = (name, ...items) => ({
  name,
  command: [...shell('for item; do data "- $item"; done; tag done'), 'sh', ...items],
});
/** Logs its argument, and gives it as an item. */
const echo = (word = '{{ x }}') => [...shell('log "$1"; data "- did $1"; tag done'), 'sh', word];
const each = (bounds = {}, rest = {}) => ({
  name: 'audit',
  for_each: { x: { from: 'list', ...bounds } },
  command: echo(),
  ...rest,
});
const problemOf = (result, name) => result.json.subtasks.find((one) => one.name === name).problem;
const harvest = (rest) => ({ name: 'read', skill: 'harvest', input: 'TODO (\\w+)', ...rest });

describe('for_each from', () => {
  test('makes a member for each item, once, and a dependant gets the data of all', async () => {
    const sum = { name: 'sum', skill: 'harvest', input: 'did (.+)', depends_on: ['audit'] };
    const list = finder('list', 'Uji: 1', 'uji: again', 'a-b: 2', 'ab: 3');
    const box = board([sum, list, each({}, { command: echo('{{ x }}@{{ x.note }}') })]);
    const result = await box.run();
    expect(box.events()).toEqual(['Uji@1', 'a-b@2', 'ab@3']);
    expect(result.json.complete).toBe(true);
    expect(box.dataText('sum').match(/^- .*/gm)).toEqual(['- Uji@1', '- a-b@2', '- ab@3']);
  });

  test('gives the fields of records, and combines with a list', async () => {
    const records = ['{"file name": "a", "line": 3}', '{"file name": "a", "line": 9}'].map((line) => `data '${line}'`);
    const list = {
      name: 'list',
      fields: { 'file name': 'string', line: 'integer' },
      records: 'many',
      command: shell(`${records.join('; ')}; tag done`),
    };
    const command = echo("{{ x['file name'] }}:{{ x.line }}:{{ lang }}:{{ x.upper() }}");
    const box = board([list, { name: 'audit', for_each: { x: { from: 'list' }, lang: ['ja', 'de'] }, command }]);
    await box.run();
    expect(box.events()).toEqual(['a:3:ja:A', 'a:3:de:A', 'a:9:ja:A', 'a:9:de:A']);
  });

  test('ends normally when nothing is found', async () => {
    const after = { name: 'after', depends_on: ['audit'], command: echo('after') };
    const box = board([finder('list'), each(), after, harvest({ depends_on: ['audit'] })]);
    expect(await box.run()).toMatchObject({ code: 0, json: { complete: true } });
    expect(box.events()).toEqual(['after']);
  });

  test('gives a member of a second family the data of its own member of the first', async () => {
    const review = {
      name: 'review',
      for_each: { x: { from: 'list' } },
      skill: 'harvest',
      input: 'did (.+)',
      depends_on: ['audit'],
    };
    const box = board([finder('list', 'a', 'b'), each(), review]);
    await box.run();
    expect(box.dataText('review-b').match(/^- .*/gm)).toEqual(['- b']);
  });

  test('asks beyond max, and drops nothing', async () => {
    const box = board([finder('list', 'a', 'b', 'c', 'd', 'e'), each({ max: 2 })]);
    const asked = await box.run();
    expect([asked.code, asked.json.complete, box.events()]).toEqual([3, false, ['a', 'b']]);
    expect(problemOf(asked, 'audit')).toContain('3 more were found than you approved: c, d, e.');
    expect((await box.tasks('answer', 'audit', 'perhaps')).code).toBe(2);
    await box.tasks('answer', 'audit', '1');
    expect(problemOf(await box.run(), 'audit')).toContain(': d, e.');
    await box.tasks('answer', 'audit', 'no');
    expect((await box.run()).code).toBe(0);
    expect(box.events()).toEqual(['a', 'b', 'c']);
    expect(box.read('workspace/outputs/job.md')).toMatch(/left out.*d, e/);
  });

  test('reuses the members of an earlier run, and makes only the sample at first', async () => {
    const model = await modelServer(({ text }) => `- ${/Audit (\w+)/.exec(text)[1]}: fine`);
    const audit = {
      name: 'audit',
      goal: 'Audit {{ x }}',
      for_each: { x: { from: 'list' } },
      skill: 'extract',
      sources: ['n.md'],
    };
    const box = board([{ ...harvest({ sources: ['n.md'] }), name: 'list' }, audit], {
      env: model.env,
      files: { 'n.md': 'TODO a TODO b TODO c' },
    });
    await box.run('--sample', '2');
    expect(model.requests).toHaveLength(2);
    await box.run();
    expect((await box.run()).json).toMatchObject({ project: 'job-2', complete: true });
    expect(model.requests).toHaveLength(3);
  });

  test('follows an edit of what the finder read', async () => {
    const box = board([{ ...harvest({ sources: ['n.md'] }), name: 'list' }, each()], {
      files: { 'n.md': 'TODO a TODO b' },
    });
    await box.run();
    box.write('n.md', 'TODO b TODO c');
    const result = await box.tasks('spawn');
    expect(box.events()).toEqual(['a', 'b', 'c']);
    expect(states(result)).toMatchObject({ 'audit-a': 'closed', 'audit-b': 'done', 'audit-c': 'done', audit: 'done' });
  });

  test('goes on after a kill between the members and their files', async () => {
    const box = board([
      finder('list', 'a', 'b'),
      each({}, { command: shell('[ -e go ] && log {{ x }} && tag done || tag blocked') }),
    ]);
    await box.run();
    const members = readProject(box.workspace, 'job').subtasks.filter(({ family }) => family);
    for (const { name, session_key } of members) {
      for (const kind of ['任务', '状态', '数据']) rmSync(box.fileOf(name, kind));
      rmSync(box.path(`workspace/journals/${session_key}.jsonl`));
    }
    await updateProject(box.workspace, 'job', (stored) =>
      Object.assign(stored, { unwritten: members.map(({ id }) => id) }),
    );
    box.write('go', '');
    expect((await box.run()).code).toBe(0);
    expect(box.events()).toEqual(['a', 'b']);
  });
});

describe('when what was found changes', () => {
  const list = { name: 'list', command: shell('data "$(cat found)"; tag done') };
  const gated = [...shell('[ -e "stuck-$1" ] && tag blocked && exit; data "- did $1$(cat v)"; tag done'), 'sh'];
  const audit = (word = '{{ x }}') => each({}, { command: [...gated, word] });
  const reader = (name, dependency, rest) => ({
    ...harvest({ input: 'did (.+)', ...rest }),
    name,
    depends_on: [dependency],
  });
  const itemsOf = (box, name) =>
    [...readData(box.fileOf(name, '数据'))].flatMap(({ text }) => text.match(/^- .*/gm) ?? []);
  const refind = async (box, found) => {
    box.write('found', found);
    await box.tasks('redo', 'list', 'again');
    return box.tasks('spawn');
  };

  test('a member that was matched with a withdrawn one is made anew', async () => {
    const review = reader('review', 'audit', { for_each: { x: { from: 'list' } } });
    const box = board([list, audit('{{ x.note }}'), review], { files: { found: '- a: old', v: '' } });
    await box.run();
    await refind(box, '- a: new');
    const result = await box.run();
    expect([result.code, counts(result).old, counts(result).new]).toEqual([0, undefined, 1]);
  });

  test('a stuck member whose finding has gone holds nothing up', async () => {
    const box = board([list, audit(), reader('sum', 'audit')], { files: { found: '- a\n- b', v: '', 'stuck-b': '' } });
    await box.run();
    expect((await refind(box, '- a\n- c')).code).toBe(0);
    expect(itemsOf(box, 'sum')).toEqual(['- a', '- c']);
  });

  test('a running member whose finding has gone is stopped', async () => {
    const command = [...shell('log "$1"; [ "$1" = b ] && sleep 600; tag done'), 'sh', '{{ x }}'];
    const box = board([{ ...list, resources: [] }, each({}, { command, resources: [] })], {
      files: { found: '- b', events: '' },
    });
    const running = box.start(['tasks', 'run', '--file', 'plan.yaml', '--yes']).ended;
    await until(() => box.events().includes('b'));
    box.write('found', '- c');
    await box.tasks('redo', 'list', 'again');
    expect((await running).code).toBe(0);
    expect(states(await box.tasks('status', 'job'))).toMatchObject({
      'audit-b': 'closed',
      'audit-c': 'done',
      audit: 'done',
    });
  });

  test('a subtask that names a withdrawn member loses its data', async () => {
    const box = board([list, audit()], { files: { found: '- a\n- b', v: '' } });
    await box.run();
    box.write('more.yaml', JSON.stringify({ subtasks: [{ goal: 'g', ...reader('sum', 'audit-b') }] }));
    await box.tasks('add', '--file', 'more.yaml', '--yes');
    await box.tasks('spawn');
    expect(itemsOf(box, 'sum')).toEqual(['- b']);
    expect((await refind(box, '- a')).code).toBe(0);
    expect(itemsOf(box, 'sum')).toEqual([]);
  });

  test("a skipped head passes on its members' changes", async () => {
    const box = board([list, audit(), reader('sum', 'audit')], { files: { found: '- a\n- b', v: '', 'stuck-b': '' } });
    await box.run();
    await box.tasks('skip', 'audit');
    await box.tasks('spawn');
    box.write('v', '2');
    await box.tasks('redo', 'audit-a', 'again');
    await box.tasks('spawn');
    expect(itemsOf(box, 'sum')).toEqual(['- a2']);
  });

  test('a head that is skipped halfway passes on what has changed so far', async () => {
    const box = board([list, audit(), reader('sum', 'audit')], { files: { found: '- a', v: '', 'stuck-c': '' } });
    await box.run();
    await refind(box, '- b\n- c');
    await box.tasks('skip', 'audit');
    await box.tasks('spawn');
    expect(itemsOf(box, 'sum')).toEqual(['- b']);
  });
});

describe('a finding is text', () => {
  test('as an argument, and is never a template or an option', async () => {
    const box = board([finder('list', '{{ 7*7 }}', '$(touch hit)', '--version', 'a; b'), each()]);
    expect(problemOf(await box.run(), 'audit')).toContain('"--version" would be taken for an option');
    await box.tasks('answer', 'audit', 'yes');
    expect((await box.run()).code).toBe(0);
    expect(box.events()).toEqual(['{{ 7*7 }}', '$(touch hit)', 'a; b']);
  });

  test('in a script, where only a plain word may go', async () => {
    const list = finder('list', 'left-pad', '$(log hit)', 'a; log hit', '-n', 'two words');
    const box = board([list, each({}, { command: shell('log {{ x }}; tag done') })]);
    await box.run();
    await box.tasks('answer', 'audit', 'yes');
    await box.run();
    expect(box.events()).toEqual(['left-pad']);
  });

  test.each([
    [['bash', '-o', 'pipefail', '-cx', 'echo {{ x }}'], 'a; b', 'part of a script'],
    [['timeout', '5', 'sh', '-c', '-x', 'echo {{ x }}'], 'a; b', 'part of a script'],
    [['node', "--eval=console.log('{{ x }}')"], "a');('", 'part of a script'],
    [['cat', 'docs/{{ x }}'], '.env', 'is a hidden file'],
    [['cat', '--file=docs/{{ x }}'], 'link/new', 'leads outside'],
    [['cat', '{{ x | lower }}'], '/ETC/hosts', 'leads outside'],
    [['echo', 'http://{{ x }}/status'], '127.0.0.1', 'is a private address'],
  ])('in %j, which does not run with %s', async (command, found, objection) => {
    const box = board([finder('list', found), each({}, { command })], { files: { 'docs/.env': '' } });
    symlinkSync(box.path('..'), box.path('docs/link'));
    expect(problemOf(await box.run(), 'audit')).toContain(objection);
  });

  test("that may not name another subtask's file", async () => {
    const write = { name: 'write', for_each: { x: { from: 'list' } }, skill: 'translate', sources: ['n.md'] };
    const { env } = await modelServer([]);
    const options = { env, files: { 'n.md': 'Hello' }, plan: { output: 'out/report.md' } };
    const box = board([finder('list', 'report'), { ...write, write_to: 'out/{{ x }}.md' }], options);
    expect(problemOf(await box.run(), 'write')).toContain('would be written twice');
  });

  test('and a yes to more members allows no path outside', async () => {
    const box = board(
      [finder('list', 'a', '../up', '/etc/hosts', '.env', 'http://127.0.0.1:1/', 'b'), each({ max: 1 })],
      { files: { '.env': '' } },
    );
    await box.run();
    await box.tasks('answer', 'audit', 'yes');
    const problem = problemOf(await box.run(), 'audit');
    expect(box.events()).toEqual(['a', 'b']);
    expect(problem.match(/" (leads outside|is a hidden|is a private)/g)).toHaveLength(4);
  });

  test("in a source's template, which keeps it below its folder", async () => {
    const files = { 'docs/a.md': 'TODO alpha', 'docs/[b].md': 'TODO beta', 'secret.md': 'TODO secret' };
    const read = harvest({ for_each: { x: { from: 'list' } }, sources: ['docs/{{ x }}.md'] });
    const box = board([finder('list', 'a', '[b]', '../secret', 'link', '*'), read], { files });
    symlinkSync(box.path('secret.md'), box.path('docs/link.md'));
    const result = await box.run();
    expect(Object.keys(counts(result))).toEqual(expect.arrayContaining(['alpha', 'beta']));
    expect(box.read('workspace/outputs/job.md')).not.toMatch(/\| secret +\|.*read/);
    expect(counts(result).alpha).toBe(1);
    expect(result.json.gaps).toMatchObject([{ source: box.path('docs/*.md') }]);
    await box.tasks('skip', 'read-*', '*');
    expect(problemOf(await box.run(), 'read').match(/leads outside/g)).toHaveLength(2);
  });

  test.each([
    [{ command: ['{{ x }}'] }, /choose a program/],
    [{ command: ['node', '{{ x }}'] }, /choose a program/],
    [{ command: ['sh', '-c', '{{ x }}'] }, /choose a program/],
    [{ command: ['timeout', '-k', '1', '5s', '{{ x }}'] }, /choose a program/],
    [{ command: ['env', 'A=1', 'node', '-r', 'setup', '{{ x }}'] }, /choose a program/],
    [{ command: ['node', '--eval={{ x }}'] }, /choose a program/],
    [{ command: ['true', '--{{ x }}'] }, /choose a program/],
    [{ command: undefined, skill: '{{ x }}' }, /skill: cannot depend on what is found/],
    [{ model: '{{ x }}' }, /model: cannot depend/],
    [{ goal: '{{ x.version }}' }, /has no "version". It has name, note/],
    [{ goal: '{{ y }}' }, /goal: .*Its variables are x/],
    [{ for_each: { x: { from: 'lost' } } }, /from: there is no subtask "lost"/],
    [{ for_each: { x: { from: 'audit' } } }, /cycle/],
    [{ for_each: { x: { form: 'list' } } }, /for_each.x.form: unknown key/],
    [{ repeat: { until: 'nothing new' } }, /repeat.max: is missing/],
    [{ delivery: true, repeat: { until: 'nothing new', max: 2 } }, /send a delivery again/],
  ])('so a plan with %j is refused', async (changes, message) => {
    const result = await board([finder('list'), each({}, changes)]).plan();
    expect([result.code, result.stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

describe('sources_from a subtask', () => {
  test('reads the files that it found, and asks about the others', async () => {
    const files = { 'docs/a.md': 'TODO alpha', 'docs/more/b.md': 'TODO beta', 'other/c.md': 'TODO gamma' };
    const list = finder('list', 'docs/a.md: a note', 'docs/more', './docs/a.md', 'other/c.md');
    const box = board([list, harvest({ sources_from: { from: 'list', within: 'docs' } })], { files });
    const asked = await box.run();
    expect([counts(asked).alpha, counts(asked).beta, counts(asked).gamma]).toEqual([1, 1, undefined]);
    await box.tasks('answer', 'read-sources', 'yes');
    expect(counts(await box.run())).toMatchObject({ alpha: 1, beta: 1, gamma: 1 });
  });

  test("counts a folder's files against max", async () => {
    const files = { 'docs/a.md': 'TODO alpha', 'docs/b.md': 'TODO beta' };
    const box = board([finder('list', 'docs'), harvest({ sources_from: { from: 'list', max: 1 } })], { files });
    expect(problemOf(await box.run(), 'read-sources')).toContain('docs (2)');
  });

  test('fetches a private address only within the bounds, or after a yes', async () => {
    const fetched = [];
    const server = createServer((request, response) => response.end(`TODO page${fetched.push(request.url)}`));
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    const site = `http://127.0.0.1:${server.address().port}`;
    const list = finder('list', `[A page](${site}/docs/a)`, `${site}/docs/../admin`);
    await board([list, harvest({ sources_from: 'list' })]).run();
    expect(fetched).toEqual([]);
    await board([list, harvest({ sources_from: { from: 'list', within: `${site}/docs/` } })]).run();
    expect(fetched).toEqual(['/docs/a']);
  });
});

describe('repeat', () => {
  test('runs until a criterion holds, tells each round why, and asks for more rounds', async () => {
    const command = shell('cat > "brief-$(wc -l < n)"; echo >> n; data "- try $(wc -l < n)"; tag done');
    const until = { command: ['sh', '-c', 'echo "only $(wc -l < n)"; [ $(wc -l < n) -ge 3 ]'] };
    const box = board([{ name: 'fix', command, repeat: { until, max: 2 } }], { files: { n: '' } });
    expect(problemOf(await box.run(), 'fix')).toMatch(/run 2 rounds.*only 2/);
    expect(box.read('brief-1')).toMatch(/- try 1.*Round 2 of at most 2.*only 1/s);
    await box.tasks('answer', 'fix', 'yes');
    expect(Object.keys(states(await box.run()))).toEqual(['fix-1', 'fix-2', 'fix-3', 'fix']);
  });

  test('runs until a round finds nothing new', async () => {
    const command = shell('log round; data "- a"; [ $(wc -l < events) -gt 1 ] && data "- b"; tag done');
    const box = board([{ name: 'look', command, repeat: { until: 'Nothing new', max: 9 } }]);
    const result = await box.run();
    expect([result.code, box.events().length, counts(result)]).toEqual([0, 3, { a: 1, b: 1 }]);
  });

  test('tells a later round of extract what has been found', async () => {
    const model = await modelServer(['- Uji: tea', 'NONE']);
    const look = { name: 'look', skill: 'extract', sources: ['n.md'], repeat: { until: 'nothing_new', max: 3 } };
    await board([look], { env: model.env, files: { 'n.md': 'Uji has tea.' } }).run();
    expect(model.requests[1].text).toMatch(/- Uji: tea.*Round 2 of at most 3/s);
  });

  test.each([
    ['nothing_found', ['a', 'b', 'b']],
    ['nothing_new', ['a', 'b']],
  ])('runs a family and its check until %s', async (until, ran) => {
    const list = { name: 'list', command: shell('for f in a b; do [ -s $f ] && data "- $f"; done; tag done') };
    const command = [...shell('log "$1"; tail -n +2 "$1" > rest; mv rest "$1"; tag done'), 'sh', '{{ x }}'];
    const box = board([list, each({}, { command, repeat: { until, max: 5 } })], { files: { a: '1\n', b: '1\n2\n' } });
    expect((await box.run()).code).toBe(0);
    expect(box.events()).toEqual(ran);
  });
});

test('the example examines the installed packages that have install scripts', async () => {
  const plan = join(import.meta.dirname, '../../workspace/install-scripts.yaml');
  const { code, json } = await board([]).tasks('run', '--file', plan, '--yes');
  expect(code).toBe(0);
  expect(json.tables.examine).toContainEqual(expect.objectContaining({ package: 'esbuild', stage: 'postinstall' }));
});
