import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { missingForStep, needsOfStep } from '../../src/engine/needs.js';
import { checkSkills } from '../../src/operations/skills/check-skills.js';
import { loadCatalog } from '../../src/skills/catalog.js';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { readText } from '../../src/system/read.js';
import { toolNames } from '../../src/tools/toolbox.js';
import { workspaceAt } from '../../src/workspace/paths.js';
import { modelServer } from '../support/model-server.js';
import { workbench } from '../support/skills.js';

const CORPUS = join(PACKAGE_ROOT, '../shared/skill-corpus');
const isThere = existsSync(CORPUS);

const metaSkills = (isThere ? ['opensquilla', 'openclaw-net'] : []).flatMap((dialect) => {
  const folder = join(CORPUS, dialect);
  const catalog = loadCatalog(workspaceAt(folder), { skill_dirs: [folder] });
  const own = catalog.list().filter(({ kind, dir }) => kind === 'meta' && dir.startsWith(folder));
  return own.map((skill) => ({ dialect, name: skill.name, skill, catalog }));
});

/** Two walks through each skill: what the model and the scripts say opens a different set of its conditions. */
const WALKS = {
  long: {
    input: 'Migrate the current diff.',
    says: 'ROUTE: meta-skill NEEDS_CLARIFICATION: yes NEEDS_RESEARCH: yes PAPER_MODE: FULL_MANUSCRIPT',
    prints: 'below target-correlated readiness floor PDF_PAGE_TARGET_NOT_MET: WEBPAGE_SOURCE_INVALID:',
    labels: ['FULL_GATED', 'NEEDS_AIGC_IMAGE'],
    verdict: 'PASS',
  },
  short: {
    input: '写一份简报',
    says: 'ROUTE: normal-skill PAPER_MODE: COMPACT_SKELETON',
    prints: 'done',
    labels: [],
    verdict: 'REVISE',
  },
};

function scriptedModel(skill, walk) {
  const keys = skill.steps.flatMap((step) => step.requiredProperties ?? []);
  return modelServer(({ messages: [{ content: system }] }) => {
    const labels = /one of these labels.*\n([\s\S]*?)(\n\n|$)/.exec(system)?.[1].split('\n');
    if (labels) return labels.find((label) => walk.labels.includes(label)) ?? labels[0];
    if (system.includes('exactly PASS or REVISE')) return walk.verdict;
    if (/slug/i.test(system)) return 'site';
    return JSON.stringify({ says: walk.says, ...Object.fromEntries(keys.map((key) => [key, []])) });
  });
}

/** The corpus has no scripts, so `python` is a double, and so are the tools of the engines that the skills came from. */
function benchFor({ dialect, skill }, walk, model) {
  const foreign = skill.steps.filter(({ tool }) => tool?.startsWith('meta_skill_'));
  const bench = workbench(
    {},
    {
      model,
      tools: Object.fromEntries(foreign.map(({ tool }) => [tool, () => '{"passed": true}'])),
      access: { grants: ['commands'] },
      files: {
        'bin/python': `#!/bin/sh\ncat >/dev/null\necho '{"said": "${walk.prints}"}'\n`,
        'workspace/paper/run/paper.pdf': 'what the scripts would have made',
        'workspace/awesome-webpage-output/site/project/index.html': 'what the scripts would have made',
      },
    },
  );
  chmodSync(bench.path('bin/python'), 0o755);
  vi.stubEnv('PATH', bench.path('bin') + delimiter + process.env.PATH);
  onTestFinished(() => vi.unstubAllEnvs());

  for (const name of new Set([skill.name, ...skill.steps.flatMap((step) => step.skill ?? [])])) {
    cpSync(join(CORPUS, dialect, name), join(bench.workspace.skills, name), { recursive: true });
  }
  const catalog = bench.catalog();
  const copy = catalog.get(skill.name);
  for (const script of copy.steps.flatMap((step) => needsOfStep(step, copy, catalog).programs.slice(1))) {
    mkdirSync(dirname(script), { recursive: true });
    writeFileSync(script, '');
  }
  return bench;
}

function answerTo({ form }) {
  const sample = ({ type, options, min }) => ({ enum: options[0], integer: min ?? 1 })[type] ?? 'something';
  const required = form?.fields.filter((field) => field.required);
  return form ? JSON.stringify(Object.fromEntries(required.map((field) => [field.name, sample(field)]))) : 'approve';
}

describe.skipIf(!isThere)('the skills of other engines (skipped without ../shared/skill-corpus)', () => {
  test('are all valid, unchanged', () => {
    const checks = checkSkills(
      workbench().workspace,
      readdirSync(CORPUS)
        .map((name) => join(CORPUS, name))
        .filter((path) => !path.endsWith('.md')),
    );
    expect(checks.flatMap(({ errors }) => errors)).toEqual([]);
    expect(checks.filter(({ kind }) => kind === 'meta')).toHaveLength(21);
    expect(
      checks
        .flatMap(({ warnings }) => warnings)
        .filter((line) => /unknown_key|doubtful_template|never_runs|unsure_output/.test(line)),
    ).toEqual([]);
  });

  test.each(metaSkills)('$dialect/$name runs to its end, and each step on some walk', async (entry) => {
    const unrun = new Set(entry.skill.steps.filter((step) => !step.substituteFor).map(({ id }) => id));
    for (const walk of Object.values(WALKS)) {
      if (unrun.size === 0) break;
      const bench = benchFor(entry, walk, await scriptedModel(entry.skill, walk));
      const given = { input: walk.input, inputs: { system_prompt: 'Unattended meta-skill auto-propose run' } };
      let outcome = await bench.run(entry.name, given);
      for (let asked = 0; outcome.status === 'paused' && asked < 10; asked++) {
        outcome = await bench.run(entry.name, { ...given, answer: answerTo(outcome) });
      }
      expect(outcome.error ?? outcome.status).toBe('ok');
      expect(outcome.finalText).not.toBe('');
      expect(outcome.steps.filter(({ status }) => status === 'failed')).toEqual([]);
      for (const { step_id, status } of outcome.steps) if (status === 'completed') unrun.delete(step_id);
    }
    expect([...unrun]).toEqual([]);
  });

  test('the reference lists as needing no script or foreign tool exactly those that need none', () => {
    const tools = toolNames(workbench().settings, []);
    const complete = metaSkills.filter(({ skill, catalog }) =>
      skill.steps.every((step) => missingForStep(step, { skill, catalog, tools }).length === 0),
    );
    const reference = readText(join(PACKAGE_ROOT, 'docs/reference/skills.md'), 1e6);
    const rows = /These need no script[^.]*/.exec(reference)[0].matchAll(/`([\w-]+)`/g);
    expect([...rows].map(([, name]) => name).sort()).toEqual(complete.map(({ name }) => name).sort());
  });
});
