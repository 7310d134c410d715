import { rmSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { run } from '../../src/operations/tasks/run.js';
import { hang, modelServer } from '../support/model-server.js';
import { isLinux, processesOf, send } from '../support/processes.js';
import { until } from '../support/sandbox.js';
import { pdfOf, webServer } from '../support/toolbox.js';
import { rig } from './rig.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const PLAN = `
project: heat-pumps
goal: Do heat pumps pay off in old houses?
output: report.md
synthesis: Answer the question first, then say where the sources disagree
subtasks:
  - name: pages
    goal: What do owners say of a heat pump's running cost, efficiency and noise?
    skill: research
    sources_from: reading.md
    resources: []
  - name: papers
    goal: What did the trial measure of a heat pump's running cost, efficiency and noise?
    skill: research
    sources: [papers/*.pdf]
    resources: []
`;

/** It quotes each source, and makes one quotation up. In the synthesis it cites what it was shown, and more. */
function reply({ text }) {
  if (text.includes('<data>')) {
    const numberAfter = (words) => new RegExp(`\\[(\\d+)\\]: .*${words}”`).exec(text)[1];
    return [
      `One home saved “112 pounds a year” [${numberAfter('112 pounds a year')}][900].`,
      `A trial saw 3.4 in winter [${numberAfter('was 3.4')}]. Pumps last for ever [901].`,
      'Owners call them "a gift from heaven" [1]. Everyone should buy one.',
    ].join('\n\n');
  }
  const trial = /was 3\.(\d)/.exec(text)?.[1];
  if (trial) return `- Efficiency: trial ${trial}, “The measured well-known winter efficiency was 3.${trial}”`;
  const home = Number(/Home (\d+)/.exec(text)[1]);
  if (home === 30) return 'NONE';
  const noise = home === 7 ? '\n- Noise: none, “it’s as quiet as snow”' : '';
  return `- Running cost: lower, “we’ve saved ${100 + home} pounds a year”${noise}`;
}

test.skipIf(!isLinux)('30 pages and 5 PDFs become a cited report, though the job is killed midway', async () => {
  const site = await webServer(({ url }, response) => {
    const home = Number(url.split('/').at(-1));
    const page = `<h1>Home ${home}</h1><p>So far we've <a href="/bills">saved</a>\n  <b>${100 + home} pounds</b> a year.</p>`;
    response.writeHead(200, { 'content-type': 'text/html' }).end(page);
  });
  let isStuck = false;
  const model = await modelServer((request) => {
    if (isStuck || !request.text.includes('Home 16')) return reply(request);
    isStuck = true;
    return hang();
  });
  const links = upTo(30).map((home) => `- [Home ${home}](${site.url}/homes/${home})`);
  const box = rig({ 'plan.yaml': PLAN, 'reading.md': `# To read\r\n\r\n${links.join('\r\n')}` }, model.env);
  for (const trial of upTo(5)) {
    const result = `The measured well-\nknown winter effi-\nciency was 3.${trial}.`;
    box.write(`papers/trial ${trial}.pdf`, await pdfOf(...upTo(trial).map(() => 'Methods.'), result, 'Thanks.'));
  }

  const command = ['tasks', 'run', '--file', 'plan.yaml', '--yes', '--json'];
  const killed = box.start(command);
  await until(() => isStuck && model.requests.length === 16 + 5);
  await until(() => killed.output.stderr.includes('5/5'));
  killed.child.kill('SIGKILL');
  for (const one of processesOf(box)) send(one, 'SIGKILL');
  await until(() => processesOf(box).length === 0);
  const { code, json } = await box.cli(command);

  // Only the call in flight is made twice.
  expect([code, json.complete, model.requests.length, site.requests.length]).toEqual([0, true, 35 + 1 + 1, 30 + 1]);
  const placeOf = (number) => json.references.find((reference) => reference.number === number);
  const [cost, efficiency, noise] = json.items;
  expect(cost.references.map(placeOf).map(({ source }) => source)).toEqual(
    upTo(29).map((home) => `${site.url}/homes/${home}`),
  );
  expect(efficiency.note_references.flat().map(placeOf)).toMatchObject(
    upTo(5).map((trial) => ({ source: box.path(`papers/trial ${trial}.pdf`), page: trial + 1 })),
  );
  expect(noise).toMatchObject({ sources: ['pages'], references: [7] });
  expect(json.quotations).toMatchObject({ found: 34, missing: 1, unchecked: 0 });
  expect(json.synthesis.split('\n\n')).toEqual([
    'One home saved “112 pounds a year” [12].',
    'A trial saw 3.4 in winter [33]. Pumps last for ever ⚠️ (no source).',
    'Owners call them "a gift from heaven" ⚠️ (not a checked quotation) [1]. Everyone should buy one. ⚠️ (no source)',
  ]);
  const report = box.read(json.output);
  expect(report).toContain('none, “it’s as quiet as snow” ⚠️ (not in the source) [7]');
  expect(report).toContain(`- [12] <${site.url}/homes/12>\n`);
  expect(report).toContain('- [33] [trial 4.pdf](<papers/trial%204.pdf#page=5>), p. 5\n');
  const printed = [...report.matchAll(/\[([\d, ]+)\]/g)].flatMap(([, numbers]) => numbers.split(', ').map(Number));
  expect(new Set(printed)).toEqual(new Set(upTo(34)));

  // A new run reuses every unit, with what was found in it.
  const { aggregation: again } = await run(box.workspace, { file: box.path('plan.yaml'), approve: () => true });
  expect([again.reused, model.requests.length, box.read(again.output)]).toEqual([35, 37, report]);

  site.stop();
  rmSync(box.path('papers'), { recursive: true });
  await box.aggregate({ project: again.project, out: box.path('again.md') });
  expect(box.read('again.md')).toBe(report);
});
