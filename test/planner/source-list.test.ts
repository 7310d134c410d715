import { expect, test } from 'vitest';
import { draftPlan, plan } from '../../src/operations/tasks/plan.js';
import { readSourceList } from '../../src/planner/source-list.js';
import { sandbox } from '../support/sandbox.js';

const A = 'https://a.example/a';
const B = 'https://b.example/Gion_(Kyoto)?x=1,2#top';
const FILES = { 'in [1]/my paper.pdf': 'x', 'in [1]/1. intro #2.md': 'x', 'in [1]/docs/a.md': 'x' };

test('a list gives its sources however each line is written', () => {
  const box = sandbox(FILES);
  const paper = box.path('in [1]/my paper.pdf');
  const cases = [
    [`\ufeffReading list\r\n====\r\n\r\n  ${A}  \r\n${A}`, A],
    [`---\ntitle: ${B}\n---\n# ${B}\n// ${B}\n<!--\n${B}\n-->\n- ~~${B}~~\n${A} # not [this](${B})`, A],
    [`- [x] [A [pdf]](${A} "title") - good\nMore:\n２、<${B}>`, A, B],
    [`See ${A}, and (${B}).`, A, B],
    [`${A}\n${A}#bills\n${B}`, A, B],
    [`京都：${A}。`, A],
    [`| Name | Link |\n|---|---|\n| A | ${A} |\n| P | my paper.pdf |`, A, paper],
    [`title,url\nA,${A},read\n"B","${B}"`, A, B],
    [`![logo](logo.png) [top](#top)\n* [P](my%20paper.pdf#page=2)\n[P](<my paper.pdf>)\n[P](my paper.pdf)`, paper],
    [`1. "my paper.pdf" # long\n\`my paper.pdf\`\nmy paper.pdf - long\nfile://${encodeURI(paper)}`, paper],
    ['- 1. intro #2.md\ndocs', box.path('in [1]/1. intro #2.md'), box.path('in [1]/docs')],
  ];
  for (const [text, ...sources] of cases) expect(readSourceList(box.write('in [1]/list.md', text))).toEqual(sources);
});

test('every line at fault is named', () => {
  const box = sandbox();
  const read = (text) => () => readSourceList(box.write('list.md', text));
  expect(read(`gone.pdf\n${A}\nthese are good\nwww.a.example\nhttps://[`)).toThrow(
    /line 1: .*gone.pdf does not exist.*\n.*line 3: .*put # before it.*\n.*line 4: .*https:\/\/ before.*\n.*line 5: .*not a valid URL/,
  );
  expect(read('# Nothing yet\n')).toThrow('names no source');
});

test('the flag and the plan key take a list, whose paths start from its own folder', async () => {
  const box = sandbox({ ...FILES, 'in [1]/list.md': `${A}\ndocs/*.md` });
  const locations = ({ subtasks }) => subtasks.flatMap(({ sources }) => sources.map(({ location }) => location));
  const wanted = [A, box.path('in [1]/docs/a.md')];
  await box.cli(['tasks', 'plan', 'Compare them', '--sources-from', 'in [1]/list.md', '--project', 'flag']);
  expect(locations(JSON.parse(box.read('workspace/projects/flag.json')))).toEqual(wanted);

  const planWith = (list) =>
    box.write('plan.yaml', { goal: 'g', subtasks: [{ name: 'a', goal: 'g', sources_from: list }] });
  box.write('drafts/keep', '');
  const draft = await draftPlan(box.workspace, { file: planWith('in [1]/list.md') }, box.path('drafts/plan.yaml'));
  expect(locations((await plan(box.workspace, { file: draft.file })).project)).toEqual(wanted);
  await expect(plan(box.workspace, { file: planWith('no.md') })).rejects.toThrow(/\(a\) sources_from: .*no such file/);
});
