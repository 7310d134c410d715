import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkSkills } from '../../src/operations/skills/check-skills.js';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { emit, metaSkill, skillFile, workbench } from '../support/skills.js';

const helper = skillFile({ name: 'helper' }, 'Help.');
const checkOf = (text, others = {}) => {
  const bench = workbench({ main: text, helper, other: metaSkill([emit('a', '')]), ...others });
  return checkSkills(bench.workspace, [bench.path('workspace/skills/main')])[0];
};
const codesOf = (lines) => lines.map((line) => /\[(\w+)\]$/.exec(line)?.[1]);
const form = (...fields) => [{ id: 'a', kind: 'user_input', clarify: { fields } }];

describe('validation', () => {
  test.each([
    ['duplicate_step_id', [emit('a', ''), emit('a', '')]],
    ['missing_id', [{ kind: 'llm_chat' }]],
    ['missing_id', ['just words']],
    ['unsupported_step_kind', [{ id: 'a', kind: 'shell' }]],
    ['missing_skill', [{ id: 'a' }]],
    ['missing_tool', [{ id: 'a', kind: 'tool_call' }]],
    ['missing_output_choices', [{ id: 'a', kind: 'llm_classify', output_choices: [] }]],
    ['missing_iterable', [{ id: 'a', kind: 'fan_out', fan_out_template: { kind: 'llm_chat' } }]],
    [
      'invalid_fan_out_template',
      [{ id: 'a', kind: 'fan_out', iterable: 'x', fan_out_template: { kind: 'user_input' } }],
    ],
    [
      'duplicate_step_id',
      [{ id: 'a', kind: 'fan_out', iterable: 'x', fan_out_template: emit('t', '') }, emit('a_0', '')],
    ],
    ['skill_not_found', [{ id: 'a', skill: 'nobody' }]],
    ['skill_not_found', [{ id: 'a', skill: 'helper', route: [{ when: 'true', to: 'nobody' }] }]],
    ['nested_meta_skill', [{ id: 'a', skill: 'other' }]],
    ['nested_meta_skill', [{ id: 'a', kind: 'skill_exec', skill: 'main' }]],
    ['invalid_dependency', [emit('a', '', { depends_on: ['b'] })]],
    ['self_dependency', [emit('a', '', { depends_on: ['a'] })]],
    ['dependency_cycle', [emit('a', '', { depends_on: ['b'] }), emit('b', '', { depends_on: ['a'] })]],
    ['dependency_cycle', [emit('a', ''), emit('b', '', { depends_on: ['a'], routes: [{ to: 'a' }] })]],
    ['invalid_on_failure', [emit('a', '', { on_failure: 'b' })]],
    ['invalid_on_failure', [emit('a', '', { on_failure: 'a' })]],
    ['invalid_on_failure', [emit('a', '', { on_failure: 'b' }), emit('b', '', { on_failure: 'c' }), emit('c', '')]],
    ['invalid_on_failure', [emit('a', '', { on_failure: 'c' }), emit('b', '', { on_failure: 'c' }), emit('c', '')]],
    ['invalid_on_failure', [emit('a', '', { on_failure: 'c' }), emit('b', ''), emit('c', '', { depends_on: 'b' })]],
    ['invalid_route_target', [emit('a', '', { routes: [{ to: 'b' }] })]],
    ['invalid_route_target', [{ id: 'a', skill: 'helper', routes: [{ to: 'helper' }] }]],
    ['invalid_route', [emit('a', '', { routes: [{ to: 'b' }, { to: 'b' }] }), emit('b', '')]],
    ['invalid_step_retry', [emit('a', '', { retry: { max_attempts: 11 } })]],
    ['invalid_step_timeout', [emit('a', '', { timeout_seconds: 0 })]],
    ['invalid_output_contract', [emit('a', '', { output_contract: { format: 'xml' } })]],
    ['invalid_when_expression', [emit('a', '', { when: 'input ==' })]],
    ['invalid_template', [emit('a', '{{ input')]],
    ['invalid_entrypoint', [{ id: 'a', kind: 'skill_exec', skill: 'helper', entrypoint: '../run.js' }]],
    ['invalid_clarify_schema', form({ name: 'x', type: 'enum' })],
    ['invalid_clarify_schema', form({ name: 'x', type: 'int', max: 3, default: 4 })],
    ['invalid_clarify_schema', form({ name: 'x' }, { name: 'X' })],
    ['invalid_meta_composition', []],
  ])('%s (%#)', (code, steps) => {
    const check = checkOf(metaSkill(steps));
    expect(check.valid).toBe(false);
    expect(codesOf(check.errors)).toEqual([code]);
  });

  test('an id that is a map disables only its own skill', () => {
    expect(codesOf(checkOf(metaSkill([emit({ toString: 1 }, '')])).errors)).toContain('missing_id');
  });

  test('side_effect is turned off in any spelling, and on by any other word', () => {
    const words = [false, 'None', 'no', 'OFF', 'false', true, 'yes', 'external_paid_submit'];
    const main = metaSkill(words.map((side_effect, index) => emit(`s${index}`, '', { side_effect })));
    const { steps } = workbench({ main }).catalog().get('main');
    expect(words.filter((_, index) => steps[index].hasSideEffect)).toEqual([true, 'yes', 'external_paid_submit']);
  });

  test('reports every fault with its file, line and step', () => {
    const lines = [
      '---',
      'kind: meta',
      'final_text_mode: step:last',
      'composition:',
      '  steps:',
      '    - id: first',
      '      kind: llm_chat',
      '      retry:',
      '        max_attempts: 0',
      '      depends_on: [nowhere]',
      '    - id: second',
      '      skill: nobody',
      '      with:',
      '        task: "{% if %}"',
      '---',
    ];
    const places = checkOf(lines.join('\n')).errors.map((error) => /main\/SKILL\.md:(\d+: (step \w+)?)/.exec(error)[1]);
    expect(places).toEqual(['3: ', '9: step first', '10: step first', '12: step second', '14: step second']);
  });

  test.each([
    ['---\nname: a\nkind: [\n---\n', /SKILL\.md:3: is not valid YAML/],
    ['---\n- a\n---\n', /not a map/],
    ['---js\n{ name: process.exit(1) }\n---\n', /must be YAML/],
    ['---\nmetadata: &a { again: *a }\n---\n', /nests more than 100 levels/],
    ['---\n---\nname: a\nkind: meta\n---\n', /SKILL\.md:3: .*must open the file/],
    ['# Title\n\n---\n\nKind: meta\n---\n', /SKILL\.md:5: .*must open the file/],
    ['\n----\nname: a\n----\n', /SKILL\.md:3: .*must open the file/],
    ['name: a\nkind: meta\n---\n', /SKILL\.md:1: .*must open the file/],
    ['\n', /is empty/],
    [Buffer.from([0xff, 0xfe, 0x2d]), /UTF-8/],
  ])('names the cause when the front matter cannot be read (%#)', (text, message) => {
    expect(checkOf(text).errors).toEqual([expect.stringMatching(message)]);
  });

  test.each([
    'Write a skill that opens so:\n\n```\n---\nname: a\n---\n```\n',
    'Greet them.\n\n---\n\nName: ask for it first.\n',
    '---\nname: main\n---\nAnswer so:\n\n---\nname: a\n---\n',
  ])('takes instructions that only look like front matter as instructions (%#)', (text) => {
    expect(checkOf(text).errors).toEqual([]);
  });

  test.each([
    'with: { task: {{ input }} }',
    'with:\n        task:\n          - {{ input | trim }}',
    'when: {{ input }}',
  ])('refuses a template that lacks its quotes: %j', (line) => {
    const text = `---\nkind: meta\ncomposition:\n  steps:\n    - id: a\n      kind: llm_chat\n      ${line}\n---\n`;
    expect(checkOf(text).errors).toContainEqual(expect.stringMatching(/step a: .*\{\{ input.* Put it in quotes/));
  });

  test('takes yes and no for booleans, a blank default for none, and default_input for default', () => {
    const clarify = { nl_extract: 'no', fields: [{ name: 'n', type: 'int', required: 'yes', default: '' }] };
    const main = metaSkill([{ id: 'a', kind: 'user_input', clarify, with: { default_input: 'x' } }]);
    expect(workbench({ main }).catalog().get('main').steps[0]).toMatchObject({
      with: { default: 'x' },
      clarify: { nlExtract: false, fields: [{ required: true, default: undefined }] },
    });
  });

  test.each([
    ['attempts', emit('a', '', { retry: { attempts: 3 } })],
    ['required', emit('a', '', { output_contract: { required: ['x'] } })],
    ['if', emit('a', '', { routes: [{ if: 'input', to: 'b' }] })],
    ['requird', ...form({ name: 'x', requird: true })],
    ['backoff', { id: 'a', kind: 'fan_out', iterable: 'x', fan_out_template: emit('', '', { retry: { backoff: 1 } }) }],
  ])('warns of the nested key %s, which would do nothing', (key, step) => {
    const { warnings } = checkOf(metaSkill([step, emit('b', '')]));
    expect(warnings).toEqual([expect.stringContaining(`step a: ${key}: unknown key`)]);
  });

  test.each([
    [emit('z', '{{ outputs.typo }}'), ['outputs.typo names no step']],
    [emit('z', "{{ outputs['b'] }}", { depends_on: 'a' }), ['Add b to depends_on']],
    [emit('z', '', { when: 'outputs.a' }), ['Add a to depends_on']],
    [
      { id: 'z', kind: 'fan_out', iterable: ['outputs.md', '{{ outputs.a }}'], fan_out_template: emit('', '') },
      ['Add a to depends_on'],
    ],
    [emit('z', "{{ outputs.a ~ outputs.get('x') ~ outputs.spare | default }} outputs.prose", { depends_on: 'b' }), []],
  ])('warns of an output that a step cannot count on (%#)', (step, expected) => {
    const routes = [{ when: '{{ outputs.a }}', to: 'b' }];
    const steps = [emit('a', '', { routes }), emit('b', '', { on_failure: 'spare' }), emit('spare', '{{ outputs.a }}')];
    expect(checkOf(metaSkill([...steps, step])).warnings).toEqual(
      expected.map((text) => expect.stringContaining(text)),
    );
  });

  test('only warns of what may never matter', () => {
    const check = checkOf(
      metaSkill([
        emit('a', '{{ input | sparkle }}', { depend_on: [], routes: [{ when: 'input', to: 'b' }, { to: 'c' }] }),
        { id: 'b', kind: 'tool_call', tool: 'teleport' },
        { id: 'c', kind: 'skill_exec', skill: 'helper', entrypoint: { command: 'no-such-program-here' } },
        { id: 'd', kind: 'skill_exec', skill: 'helper', depends_on: ['b', 'c'] },
      ]),
    );
    expect(check.valid).toBe(true);
    expect(codesOf(check.warnings).sort()).toEqual([
      'doubtful_template',
      'never_runs',
      'no_entrypoint',
      'program_not_found',
      'tool_not_found',
      'unknown_key',
    ]);
  });
});

describe('finding skills', () => {
  test('a broken skill disables only itself and those that use it', () => {
    const catalog = workbench({
      broken: '---\n: [\n---',
      user: metaSkill([{ id: 'a', skill: 'broken' }]),
      helper,
    }).catalog();
    const names = catalog.list().map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['helper', 'extract']));
    expect(names.filter((name) => ['broken', 'user'].includes(name))).toEqual([]);
    expect(() => catalog.get('user')).toThrow(/the skill broken is not valid/);
    expect(() => catalog.get('absent')).toThrow(/no skill named absent/);
  });

  test('a skill with broken YAML is reported under the name that it declares', () => {
    const catalog = workbench({ folder: '---\nname: declared\nkind: [\n---\n' }).catalog();
    expect(() => catalog.get('declared')).toThrow(/folder\/SKILL\.md:\d: is not valid YAML/);
  });

  test("the workspace comes before the configured folders and the bundle, and a skill's own subfolders before all", () => {
    const files = {
      'more/a/b/folder/SKILL.md': skillFile({ name: 'deep' }, 'configured'),
      'more/helper/SKILL.md': skillFile({}, 'configured'),
      'more/extract/SKILL.md': skillFile({}, 'configured'),
    };
    const skills = { helper, main: metaSkill([{ id: 'a', skill: 'helper' }]), 'main/sub/helper': skillFile({}, 'own') };
    const catalog = workbench(skills, { files, settings: { skill_dirs: ['../more'] } }).catalog();
    expect(['deep', 'helper', 'extract'].map((name) => catalog.get(name).body)).toEqual([
      'configured',
      'Help.',
      'configured',
    ]);
    expect(catalog.get('helper', catalog.get('main')).body).toBe('own');
  });

  test('a file saved with a BOM, CRLF, blank lines or other letter case is the same skill', () => {
    const clean = metaSkill([emit('a', 'x'), emit('b', 'y', { depends_on: ['a'] })]);
    const saved = `\uFEFF\r\n${clean.replaceAll('\n', '\r\n')}`;
    const shouted = clean.replace('kind: meta', 'Kind: Meta').replace(/depends_on:\s+- a/, 'Depends-On: A');
    const catalog = workbench({ clean, saved, shouted, old: clean.replaceAll('\n', '\r') }).catalog();
    for (const name of ['saved', 'old']) expect(catalog.get(name).digest).toBe(catalog.get('clean').digest);
    expect(catalog.get('shouted').steps).toEqual(catalog.get('clean').steps);
  });

  test('a long chain written backwards is put in order', () => {
    const steps = Array.from({ length: 1000 }, (_, n) => ({
      id: `s${n}`,
      kind: 'llm_chat',
      depends_on: n ? [`s${n - 1}`] : [],
    }));
    const text = `---\n${JSON.stringify({ kind: 'meta', composition: { steps: steps.toReversed() } })}\n---\n`;
    const ordered = workbench({ chain: text }).catalog().get('chain').steps;
    expect(ordered.map(({ id }) => id)).toEqual(steps.map(({ id }) => id));
  });
});

test("the reference's example is valid", () => {
  const [, example] = /```yaml\n(---\n[\s\S]*?)```/.exec(
    readFileSync(`${PACKAGE_ROOT}/docs/reference/skills.md`, 'utf8'),
  );
  expect(checkOf(example)).toMatchObject({ name: 'release-notes', errors: [], warnings: [] });
});
