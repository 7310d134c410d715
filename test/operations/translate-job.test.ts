import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cleanup } from '../../src/operations/housekeeping/cleanup.js';
import { run } from '../../src/operations/tasks/run.js';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { hasOwnTrash, rig } from '../report/rig.js';
import { hang, modelServer } from '../support/model-server.js';
import { processesOf, send } from '../support/processes.js';
import { until } from '../support/sandbox.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const LANGUAGES = ['ja', 'de', 'fr'];
const RUN = ['tasks', 'run', '--file', 'translate.yaml', '--yes'];
const pathOf = (n) => `${['', 'guide/', 'guide/深い/', 'api/'][n % 4]}page ${Math.floor(n / 4)}.md`;
const pageOf = (n) =>
  `---\ntitle: Page ${n}\n---\n\n# Page ${n}\n\n- same\n- same\n\n<!-- /unit -->\n\n\`\`\`\n  {{ kept }}\n\`\`\`\nbreak  \nend\n`;
const translated = (text, language) => text.replaceAll('Page', `Page(${language})`);

test.skipIf(!hasOwnTrash)(
  'the example translates a folder, survives a kill, and pays only for what changed (Linux only)',
  async () => {
    const sources = Object.fromEntries(Array.from({ length: 8 }, (_, n) => [pathOf(n), pageOf(n)]));
    let isStalled = true;
    // Each language stalls at its own fourth page, so that none can finish while the others are still starting.
    const asked = Object.fromEntries(LANGUAGES.map((language) => [language, 0]));
    const model = await modelServer(({ messages: [system, page] }) => {
      const language = /code is (\w+)/.exec(system.content)[1];
      return isStalled && ++asked[language] === 4 ? hang() : translated(page.content, language);
    });
    const box = rig({}, model.env);
    onTestFinished(() => processesOf(box).forEach((one) => void send(one, 'SIGKILL')));
    box.write('translate.yaml', box.read(join(PACKAGE_ROOT, 'examples/manual/translate.yaml')));
    for (const [path, text] of Object.entries(sources)) box.write(`docs/${path}`, text);
    const onDisk = () =>
      Object.fromEntries(
        readdirSync(box.path('i18n'), { recursive: true })
          .filter((path) => statSync(box.path(`i18n/${path}`)).isFile())
          .map((path) => [path, box.read(`i18n/${path}`)]),
      );
    const expected = () =>
      Object.fromEntries(
        LANGUAGES.flatMap((lang) =>
          Object.entries(sources).map(([path, text]) => [`${lang}/${path}`, translated(text, lang)]),
        ),
      );
    const change = (n) => {
      sources[pathOf(n)] += 'Page changed.\n';
      box.write(`docs/${pathOf(n)}`, sources[pathOf(n)]);
    };

    const first = box.start(RUN);
    await until(() => model.requests.length === 4 * LANGUAGES.length);
    for (const one of processesOf(box)) send(one, 'SIGKILL');
    expect((await first.ended).stderr).toContain(`writes 8 files to ${box.path('i18n/de')}`);
    isStalled = false;
    const resumed = await box.cli([...RUN, '--json']);
    expect(resumed).toMatchObject({ code: 0, json: { project: 'manual', complete: true, items: [] } });
    expect(Object.keys(onDisk())).toHaveLength(24);
    expect(onDisk()).toEqual(expected());
    // Only the three calls in flight were made again.
    expect(model.requests.splice(0)).toHaveLength(27);

    for (const n of [0, 5, 6]) change(n);
    const second = await box.cli(RUN);
    expect(second.stderr).toContain('- 15 reused, 9 to run\n');
    expect(second.stderr).toContain('Estimate: 9 or more model calls');
    expect(second.stdout).toContain('15 reused, 9 run');
    expect(model.requests.splice(0)).toHaveLength(9);
    expect(onDisk()).toEqual(expected());

    // With the board gone: one source changes, one goes, and a person has corrected two files.
    vi.stubEnv('HOME', box.env.HOME);
    vi.stubEnv('XDG_DATA_HOME', undefined);
    for (const project of ['manual', 'manual-2'])
      await cleanup(box.workspace, { project, recent: true, approval: true });
    expect(readdirSync(box.workspace.tasks)).toEqual([]);
    expect(Object.keys(box.trashed())).toHaveLength(18);
    change(1);
    rmSync(box.path(`docs/${pathOf(2)}`));
    const corrected = { [`ja/${pathOf(1)}`]: 'Mine.\n', [`de/${pathOf(3)}`]: 'Mine too.\n' };
    for (const [path, text] of Object.entries(corrected)) box.write(`i18n/${path}`, text);
    const approve = vi.fn(() => true);
    const { report } = (await run(box.workspace, { file: box.path('translate.yaml'), approve })).aggregation;
    const [outline] = approve.mock.lastCall;
    expect(outline).toContain('17 reused, 2 to run, 2 kept');
    expect(report).toContain('[Task complete]');
    for (const text of [outline, report]) {
      expect(text).toContain(`Deleted source: ${box.path(`docs/${pathOf(2)}`)}`);
      expect(text).toContain(`Kept ${box.path(`i18n/ja/${pathOf(1)}`)}: it was edited, and is now out of date.`);
      expect(text).toContain(`Kept ${box.path(`i18n/de/${pathOf(3)}`)}: it was edited.`);
    }
    expect(model.requests).toHaveLength(2);
    expect(onDisk()).toEqual({ ...expected(), ...corrected });
  },
  240_000,
);
