// A table and a cited list, from the licences and changelogs of this project's own dependencies.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { inOnePrompt, metered, objectOf, tasks } from './contenders.mjs';

/** By file in node_modules, what a right answer says. Each pattern is checked against its file before a run. */
const HOLDERS = {
  'commander/LICENSE': [/TJ Holowaychuk/i],
  'yaml/LICENSE': [/Eemeli Aro/i],
  'zod/LICENSE': [/Colin McDonnell/i],
  'hono/LICENSE': [/Yusuke Wada/i],
  'undici/LICENSE': [/Matteo Collina/i],
  'nunjucks/LICENSE': [/James Long/i],
  'csv-parse/LICENSE': [/Adaltas/i],
  'smol-toml/LICENSE': [/Squirrel Chat/i],
};
const BREAKING = {
  'gray-matter/CHANGELOG.md': [/node\S* v?4/i, /toml|coffee|cson/i],
  'glob-parent/CHANGELOG.md': [/node\S* (<|versions? (below|less than) )?6/i, /question mark/i, /is-glob/i],
  'node-abort-controller/CHANGELOG.md': [/default export/i],
  'denque/CHANGELOG.md': [/undefined/i],
};

export const licences = job(HOLDERS, "One table of who holds each licence's copyright");
export const changelogs = job(BREAKING, 'Which breaking changes do these changelogs list?');

function job(truth, goal) {
  return async function* (folder, { only }) {
    mkdirSync(join(folder, 'sources'), { recursive: true });
    const sources = Object.entries(truth).map(([file, facts]) => {
      const text = readFileSync(new URL(`../../node_modules/${file}`, import.meta.url), 'utf8');
      if (!facts.every((fact) => fact.test(text))) throw new Error(`${file} has changed. Correct its facts.`);
      const name = file.replace('/', '-');
      writeFileSync(join(folder, 'sources', name), text);
      return { name, text, facts };
    });
    /** A fact counts only under its own source. */
    const score = (entries) => {
      const says = (entry, { name }, fact) => entry.source.includes(name) && fact.test(entry.text);
      const facts = sources.flatMap((source) => source.facts.map((fact) => [source, fact]));
      const found = facts.filter((fact) => entries.some((entry) => says(entry, ...fact)));
      const others = entries.filter((entry) => !facts.some((fact) => says(entry, ...fact)));
      return `${found.length} of ${facts.length} facts under their source; ${others.length} other entries`;
    };

    if (!only || only === 'ours')
      yield await metered(folder, 'ours', async (env) => {
        const { tables = {} } = await tasks(folder, env, 'run', goal, '--source', 'sources', '--yes');
        const records = Object.values(tables).flat();
        const valuesOf = (record) => Object.entries(record).flatMap(([key, value]) => (key[0] === '_' ? [] : value));
        const entries = records.map((one) => ({ source: basename(one._source), text: valuesOf(one).join(' ') }));
        const checks = records.flatMap(({ _evidence = {} }) => Object.values(_evidence));
        const found = checks.filter(({ outcome }) => outcome === 'found').length;
        return `${score(entries)}; ${found} of ${checks.length} values with a quotation that is in the source`;
      });
    if (!only || only === 'one-prompt')
      yield await metered(folder, 'one prompt', async (env) => {
        const all = sources.map(({ name, text }) => `## ${name}\n${text}`).join('\n\n');
        const entry = objectOf({ source: { enum: sources.map(({ name }) => name) }, text: { type: 'string' } });
        const ask = `${all}\n\n${goal}\nGive an entry for each answer, with its source.`;
        return score((await inOnePrompt(env, ask, { entries: { type: 'array', items: entry } })).entries);
      });
  };
}
