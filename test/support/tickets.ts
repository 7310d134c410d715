import { board } from './board.js';
import { modelServer } from './model-server.js';
import { numbers } from './notes.js';

export const CATEGORY = { category: { choices: ['bug', 'billing'] } };
export const labelOf = (ticket) => (ticket % 3 === 0 ? 'billing' : 'bug');
export const ticketsCsv = (tickets) =>
  `zip,text\n${tickets.map((n) => `${String(n).padStart(5, '0')},"TICKET ${n}, sent"\n`).join('')}`;

/** The rows of a request, each with the number of its ticket. */
export function rowsIn({ text }) {
  const lines = text.split('\n').filter((line) => /^\{"_*row":/.test(line));
  return lines.map((line) => ({ ...JSON.parse(line), ticket: Number(/TICKET (\d+)/.exec(line)[1]) }));
}

/** The names of the fields that a request for rows asks for. */
export const fieldsIn = (request) =>
  Object.keys(request.response_format?.json_schema.schema.properties.rows.items.properties ?? CATEGORY).filter(
    (name) => name !== 'row',
  );

/**
 * `tickets.csv` with `count` rows, and a subtask `tickets` that labels them. `reply(entries, tickets, request)` is
 * given the right entries, and gives other entries, a whole reply, or nothing to leave them as they are.
 */
export async function ticketsJob(count, reply = () => undefined, { subtask, files, ...options } = {}) {
  const batches = [];
  const model = await modelServer(async (request) => {
    const rows = rowsIn(request);
    const tickets = rows.map(({ ticket }) => ticket);
    batches.push(tickets);
    const entries = rows.map(({ row, ticket }) => ({
      row,
      ...Object.fromEntries(fieldsIn(request).map((name) => [name, name === 'category' ? labelOf(ticket) : ticket])),
    }));
    const given = (await reply(entries, tickets, request)) ?? entries;
    return Array.isArray(given) ? JSON.stringify({ rows: given }) : given;
  });
  const tickets = { name: 'tickets', sources: ['tickets.csv'], each: 'row', batch: 5, fields: CATEGORY, ...subtask };
  const box = board([tickets], {
    ...options,
    env: model.env,
    files: { 'tickets.csv': ticketsCsv(numbers(count)), ...files },
  });
  const replan = (changes) =>
    box.write('plan.yaml', {
      project: 'job',
      goal: 'Do the job',
      subtasks: [{ goal: 'Do tickets', ...tickets, ...changes }],
    });
  return { ...box, model, replan, asked: () => batches.splice(0) };
}

/** The zip codes and labels of a result's table, and what they should be for these tickets. */
export const labelsOf = ({ json }) => json.tables.tickets.map(({ zip, category }) => [zip, category]);
export const rightLabels = (tickets) => tickets.map((n) => [String(n).padStart(5, '0'), labelOf(n)]);
