import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { openRunLog } from '../../src/engine/run-log.js';
import { runSkill } from '../../src/engine/run-skill.js';
import { RunState } from '../../src/engine/run-state.js';
import { Journal } from '../../src/journal/journal.js';
import { loadCatalog } from '../../src/skills/catalog.js';
import { seeded } from '../support/random.js';
import { call, metaSkill, statusesOf, workbench } from '../support/skills.js';

/** Each plan is resumed from about a hundred cuts. */
const PLANS = Math.ceil(Number(process.env.SIMULATION_HISTORIES ?? 1000) / 100);
const CUT_AT_EVERY_BYTE = Math.ceil(PLANS / 100);

test(
  `${PLANS} random DAGs give the reference's result from a journal cut anywhere, and repeat no finished step`,
  async () => {
    let ran = [];
    const random = seeded('order');
    async function work({ id, sees = '', fails }) {
      ran.push(id);
      for (let turns = random.below(3); turns > 0; turns--) await breathe();
      if (fails) throw new Error('no luck');
      return `${id}清(${sees})`;
    }
    const bench = workbench({}, { tools: { work } });
    const options = await bench.optionsFor();
    let cuts = 0;

    for (let seed = 0; seed < PLANS; seed++) {
      const nodes = randomDag(seeded(seed));
      bench.install('main', metaSkill(nodes.flatMap(stepsOf)));
      const skill = loadCatalog(bench.workspace, bench.settings).get('main');
      const expected = reference(nodes);
      const resume = async (journal, history) => {
        ran = [];
        const log = openRunLog(journal, 'run', history);
        const outcome = await runSkill({ ...options, skill, log });
        const outputs = RunState.of(log.history).outputs;
        const statuses = statusesOf(outcome);
        const got = Object.fromEntries(nodes.map(({ id }) => [id, [statuses[id], outputs[id]]]));
        expect([seed, outcome.status, got]).toEqual([seed, 'ok', expected.results]);
      };

      const journal = new Journal(bench.workspace, 'whole');
      await resume(journal, []);
      expect(ran.toSorted()).toEqual(expected.work.toSorted());
      const bytes = readFileSync(journal.file);
      for (const length of cutsOf(bytes, seed < CUT_AT_EVERY_BYTE, random)) {
        writeFileSync(journal.file, bytes.subarray(0, length));
        await resume({ append() {} }, [...new Journal(bench.workspace, 'whole').readNew()]);
        const settled = [
          ...bytes
            .subarray(0, length)
            .toString()
            .matchAll(/^.*"step":"(\w+)".*"run":"run"\}$/gm),
        ];
        const owed = expected.work.filter((id) => !settled.some(([, step]) => step === id));
        expect([seed, length, ran.toSorted()]).toEqual([seed, length, owed.toSorted()]);
        cuts++;
      }
      rmSync(journal.file);
    }
    console.log(JSON.stringify({ plans: PLANS, cuts }));
  },
  60_000 + PLANS * 3000,
);

/** Around the end of each record, and a few bytes anywhere. */
function cutsOf(bytes, isEvery, random) {
  const nearEnd = (length) => [-1, 0, 1].some((offset) => bytes[length + offset] === 10);
  const all = Array.from({ length: bytes.length + 1 }, (_, length) => length);
  return all.filter((length) => isEvery || nearEnd(length) || random.chance(0.03));
}

function randomDag(random) {
  const nodes = [];
  for (let index = 0, size = 3 + random.below(6); index < size; index++) {
    const routers = nodes.filter(({ kind, targets }) => kind === 'routes' && targets.length < 2);
    const node = {
      id: `n${index}`,
      kind: random.pick(['plain', 'plain', 'routes', 'skipped', 'substituted', 'fan']),
      needs: nodes.filter(() => random.chance(0.3)).map(({ id }) => id),
      router: random.chance(0.6) ? random.pick(routers) : undefined,
      targets: [],
      choice: random.below(2),
    };
    node.router?.targets.push(node.id);
    nodes.push(node);
  }
  return nodes;
}

function stepsOf({ id, kind, needs, targets, choice }) {
  const sees = needs.map((need) => `{{ outputs.${need} }}`).join('');
  const step = call(id, 'work', { depends_on: needs, tool_args: { id, sees } });
  if (kind === 'skipped') return { ...step, when: 'false' };
  if (kind === 'substituted') {
    const spare = call(`${id}x`, 'work', { tool_args: { id: `${id}x` } });
    return [{ ...step, tool_args: { id, fails: true }, on_failure: spare.id }, spare];
  }
  if (kind === 'fan') {
    const template = call('', 'work', { tool_args: { id: `${id}_{{ index }}`, sees } });
    return { id, kind: 'fan_out', depends_on: needs, iterable: ['a', 'b'], fan_out_template: template };
  }
  const routes = targets.map((to, index) => ({ to, when: String(index === choice) }));
  return routes.length > 0 ? { ...step, routes } : step;
}

/** One step after another, as docs/reference/skills.md tells it. */
function reference(nodes) {
  const results = {};
  const work = [];
  const run = (id, sees = '') => work.push(id) && `${id}清(${sees})`;
  for (const { id, kind, needs, router } of nodes) {
    const isBlocked = (other) => results[other][0] === 'blocked';
    const sees = needs.map((need) => results[need][1]).join('');
    const isPassedOver = router && (isBlocked(router.id) || router.targets[router.choice] !== id);
    if (isPassedOver || needs.some(isBlocked)) results[id] = ['blocked', undefined];
    else if (kind === 'skipped') results[id] = ['skipped', ''];
    else if (kind === 'substituted') results[id] = ['failed', run(id) && run(`${id}x`)];
    else if (kind === 'fan') results[id] = ['completed', `${run(`${id}_0`, sees)}\n${run(`${id}_1`, sees)}`];
    else results[id] = ['completed', run(id, sees)];
  }
  return { results, work };
}
