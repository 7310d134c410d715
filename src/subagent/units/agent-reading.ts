import { existsSync, readFileSync } from 'node:fs';
import type { RunLog } from '../../engine/run-log.js';
import { PURE_TOOLS } from './recipe.js';

/** What a run's agents got from their tools, apart from the tools that only give back the agent's own words. */
export function readBy({ history }: RunLog): string[] {
  return history.flatMap((record) => {
    if (record.type !== 'agent_tool' || record.outcome !== 'ok' || PURE_TOOLS.includes(record.tool)) return [];
    const { file } = record.whole ?? {};
    return file && existsSync(file) ? readFileSync(file, 'utf8') : record.text;
  });
}
