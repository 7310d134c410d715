// The floor: node pool.mjs GOAL IN_FLIGHT. It retries nothing, syncs nothing, and writes once, at the end.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

const [goal, inFlight] = process.argv.slice(2);
const files = readdirSync('tickets').sort().values();
const results = [];

async function work() {
  for (const file of files) {
    const messages = [{ role: 'user', content: `${readFileSync(`tickets/${file}`, 'utf8')}\n${goal}` }];
    const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ model: process.env.OPENCLAW_MODEL, messages }),
    });
    results.push([file, (await response.json()).choices[0].message.content]);
  }
}

await Promise.all(Array.from({ length: Number(inFlight) }, work));
writeFileSync('results.json', JSON.stringify(results));
