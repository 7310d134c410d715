// Five-way labels, their counts and the most frequent, on rows of BANKING77 (PolyAI, CC BY 4.0).
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import YAML from 'yaml';
import { offlineVariables } from '../support/litellm-offline.mjs';
import { inOnePrompt, metered, runProgram, tasks } from './contenders.mjs';

/** Prompts are tuned on the first, and scores are given for the second. Both were fixed before any run. */
export const SETS = {
  tune: ['card_arrival', 'declined_card_payment', 'exchange_rate', 'request_refund', 'top_up_failed'],
  report: ['transaction_charged_twice', 'cancel_transfer', 'activate_my_card', 'change_pin', 'lost_or_stolen_card'],
};
const SHARES = [0.3, 0.25, 0.2, 0.15, 0.1];
const DOCETL = fileURLToPath(new URL('../peers/label_docetl.py', import.meta.url));

export async function* labels(folder, { banking77, rows: count, set, batch, docetl, only }) {
  if (!banking77) return yield { by: '', score: 'skipped: --banking77 names the data' };
  const intents = SETS[set].toSorted();
  const rows = sample(parse(readFileSync(banking77), { columns: true }), SETS[set], Number(count));
  const csv = stringify(
    rows.map(({ text }) => [text]),
    { header: true, columns: ['text'] },
  );
  writeFileSync(join(folder, 'tickets.csv'), csv);
  const goal = `Count how many of these tickets are about each of: ${intents.join(', ')}. Which is most frequent?`;
  const truth = tally(rows.map(({ category }) => category));
  const ofCounts = (counts) => {
    const off = intents.reduce((sum, intent) => sum + Math.abs((counts[intent] ?? 0) - truth[intent]), 0);
    const total = Object.values(counts).reduce((sum, one) => sum + one, 0);
    const isTopRight = intents.every((one) => one === SETS[set][0] || (counts[one] ?? 0) < counts[SETS[set][0]]);
    return `counts add up to ${total} and are ${off} off in all; most frequent ${isTopRight ? 'right' : 'wrong'}`;
  };
  const ofLabels = (given) => {
    const right = rows.filter(({ category }, index) => plain(given[index]) === category).length;
    return `${right} of ${rows.length} labels right (${Math.round((1000 * right) / rows.length) / 10}%)`;
  };

  if (!only || only === 'ours')
    yield await metered(folder, batch ? `ours, batch ${batch}` : 'ours', async (env) => {
      const inWords = [goal, '--source', 'tickets.csv'];
      if (batch) await draftWithBatch(folder, env, inWords, Number(batch));
      const result = await tasks(folder, env, 'run', ...(batch ? ['--file', 'plan.yaml'] : inWords), '--yes');
      const [counted] = result.counts ?? [];
      if (!counted) return 'the plan counts nothing';
      const records = Object.values(result.tables).flat();
      const given = [];
      for (const record of records) given[record._row - 2] = record[counted.field];
      const counts = Object.fromEntries(counted.values.map(({ value, count }) => [plain(value), count]));
      const own = tally(records.map((record) => plain(record[counted.field])));
      const isExact = Object.keys({ ...own, ...counts }).every((key) => (own[key] ?? 0) === counts[key]);
      const accounted = new Set([...records.map(({ _row }) => _row), ...result.gaps.flatMap(({ row }) => row ?? [])]);
      const exactness = `${accounted.size} rows accounted for; counts ${isExact ? 'match' : 'differ from'} its labels`;
      return `${ofLabels(given)}; ${ofCounts(counts)}; ${exactness}`;
    });
  if (!only || only === 'one-prompt')
    yield await metered(folder, 'one prompt', async (env) => {
      const properties = Object.fromEntries(intents.map((intent) => [intent, { type: 'integer' }]));
      return ofCounts(await inOnePrompt(env, `${csv}\n${goal}`, properties));
    });
  if (docetl && (!only || only === 'docetl'))
    yield await metered(folder, 'DocETL', async (env) => {
      writeFileSync(join(folder, 'tickets.json'), JSON.stringify(rows.map(({ text }, index) => ({ index, text }))));
      const offline = offlineVariables(docetl, folder);
      await runProgram(docetl, [DOCETL, ...intents], { cwd: folder, env: { ...env, ...offline, HOME: folder } });
      const given = JSON.parse(readFileSync(join(folder, 'docetl.json'), 'utf8'));
      // It skips each row that fails, so a broken set-up would pass for a score of 0.
      if (Object.keys(given).length === 0) return 'it labelled no row, so it has no score';
      return `${ofLabels(given)}; ${ofCounts(tally(Object.values(given)))}`;
    });
}

async function draftWithBatch(folder, env, inWords, batch) {
  await tasks(folder, env, 'plan', ...inWords, '--draft', 'draft.yaml');
  const plan = YAML.parse(readFileSync(join(folder, 'draft.yaml'), 'utf8'));
  const subtasks = plan.subtasks.map((subtask) => ({ ...subtask, batch }));
  writeFileSync(join(folder, 'plan.yaml'), JSON.stringify({ ...plan, subtasks }));
}

/** Chosen and shuffled by a hash of the text, so every run has the same rows. */
function sample(all, intents, count) {
  const inOrder = (rows, salt) => {
    const keyOf = ({ text }) =>
      createHash('sha256')
        .update(salt + text)
        .digest('hex');
    return rows.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  };
  const ofIntent = (intent) =>
    inOrder(
      all.filter(({ category }) => category === intent),
      'pick',
    );
  return inOrder(
    intents.flatMap((intent, at) => ofIntent(intent).slice(0, Math.round(SHARES[at] * count))),
    'mix',
  );
}

const plain = (label) => String(label).toLowerCase().replaceAll(' ', '_');

function tally(values) {
  const counts = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}
