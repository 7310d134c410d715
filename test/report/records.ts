import { appendUnit } from '../../src/board/data-file.js';
import { rig } from './rig.js';

export const TICKET_FIELDS = { category: ['bug', 'billing', 'other'], urgent: 'boolean' };
export const TICKETS = [
  { id: '1', zip: '00501', amount: '99', fee: '1,200', category: 'bug', urgent: true },
  { id: '2', zip: '10001', amount: '1000.50', fee: '7', category: 'billing', urgent: false },
  { id: '10', zip: '02134', amount: '', fee: '30', category: 'bug', urgent: null },
];

/** A project whose subtask `tickets` holds these records as the rows of `tickets.csv`. */
export async function withTickets({ records = TICKETS, env, subtask, others = [], plan, files } = {}) {
  const box = rig({ 'tickets.csv': 'id\n1\n', ...files }, env);
  const tickets = { name: 'tickets', sources: ['tickets.csv'], each: 'row', fields: TICKET_FIELDS, ...subtask };
  await box.project([tickets, ...others], plan);
  const lines = records.map((record, index) => `- ${JSON.stringify({ _row: index + 2, ...record })}`);
  const source = box.path('tickets.csv');
  appendUnit(box.track(tickets.name).subtask.files.data, { key: source, attempt: 1, source }, lines.join('\n'));
  return box;
}
