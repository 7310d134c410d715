import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { board, script } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { emit, metaSkill } from '../support/skills.js';

const ask = (id, key, fields) => ({ id, kind: 'llm_chat', with: { task: `ASK ${key} ` }, ...fields });
const SOURCE = '{{ inputs.source_text }}';

const THREE_CALLS = metaSkill([
  ask('first', `${SOURCE}-first`),
  {
    id: 'both',
    kind: 'fan_out',
    depends_on: ['first'],
    iterable: ['left', 'right'],
    fan_out_template: ask('', `${SOURCE}-{{ item }}`),
  },
  emit('all', '{{ outputs.first }}\n{{ outputs.both }}', { depends_on: ['first', 'both'] }),
]);

/** Starts a process that leaves both its parent and its group. */
const DAEMON = `const { spawn } = await import('node:child_process');
  await new Promise((done) => spawn('sh', ['-c', 'sleep 600 &'], { detached: true, stdio: 'ignore' }).on('exit', done));`;

/**
 * One subtask of each kind. Three have 16 units in flight: a MetaSkill with a fan-out, an agent, and a source read in parts.
 * The others are sources in order, a command that goes on by autopilot, a family that is made from what
 * is found, a subtask that is repeated, and a dependant with an acceptance command.
 * `onAsk(subtask)` is awaited before each reply.
 */
export async function tortureJob(size, onAsk) {
  const numbers = Array.from({ length: size * 6 }, (_, index) => index);
  const pages = Math.ceil(size / 8);
  const ordered = numbers.slice(0, size);
  const found = numbers.slice(0, pages * 3).map((index) => `v${index}`);
  const asked = new Map();
  const flight = { now: 0, peak: 0 };
  const server = await modelServer(async ({ text, messages }, serial) => {
    const [, source, subtask] = /ASK ((\w+)-[\w-]+)/.exec(text);
    const hasSaved = messages.at(-1).role === 'tool';
    const key = subtask === 'agent' ? `${source}-${hasSaved ? 'said' : 'saved'}` : source;
    asked.set(key, [...(asked.get(key) ?? []), serial]);
    flight.peak = Math.max(flight.peak, ++flight.now);
    await onAsk(subtask);
    flight.now--;
    const item = `- ${key}: reply${serial}.`;
    return subtask === 'agent' && !hasSaved ? { calls: [{ name: 'append_data', args: { text: item } }] } : item;
  });

  const pager = `${DAEMON}
    const page = Number(/Next: page (\\d+)/.exec(fs.readFileSync(0, 'utf8'))?.[1] ?? 0);
    if (tasks('append', ['--unit', 'page-' + page], '- page-' + page).status !== 0) process.exit(1);
    tag(page + 1 < ${pages} ? 'autopilot' : 'done', { completed: page + 1 + '/${pages}', next: 'page ' + (page + 1) });`;
  const last = `if (tasks('append', ['--unit', 'last'], '- last').status === 0) tag('done')`;
  const independent = [
    { name: 'steps', skill: 'three-calls', sources: ['steps'], parallel: 16 },
    { name: 'agent', sources: ['agent'], parallel: 16 },
    { name: 'parts', skill: 'extract', sources: ['parts.txt'], parallel: 16 },
    { name: 'ordered', skill: 'extract', sources: ['ordered'] },
    { name: 'pager', command: script(pager) },
  ];
  const finder = `if (tasks('append', ['--unit', 'found'], ${JSON.stringify(found.map((name) => `- ${name}`).join('\n'))}).status === 0) tag('done')`;
  const again = `if (tasks('append', ['--unit', 'round'], '- ' + name).status === 0) tag('done')`;
  independent.push(
    { name: 'finder', command: script(finder) },
    { name: 'each', skill: 'one-call', input: '{{ x }}', for_each: { x: { from: 'finder' } } },
    { name: 'again', command: script(again), repeat: { until: { min_items: pages }, max: pages } },
  );
  const dependant = {
    name: 'last',
    command: script(last),
    depends_on: independent.map(({ name }) => name),
    acceptance: [{ command: ['sleep', '0.3'] }],
  };
  // Each paragraph is too long to share a part with the next.
  const paragraphs = numbers.map((index) => `ASK parts-${index} ${'and so on '.repeat(650)}`);
  const box = board(
    [...independent, dependant].map((one) => ({ ...one, resources: [one.name], budget: { hops: 1000 } })),
    {
      env: server.env,
      settings: { concurrency: 5, breaker: { limit: 1000, network_wait_seconds: 0 }, model: { context_tokens: 8000 } },
      files: {
        'workspace/skills/three-calls/SKILL.md': THREE_CALLS,
        'workspace/skills/one-call/SKILL.md': metaSkill([ask('only', 'each-{{ input }}')]),
        'parts.txt': paragraphs.join('\n\n'),
        ...Object.fromEntries(numbers.map((index) => [`steps/${index}.txt`, `steps-${index}`])),
        ...Object.fromEntries(numbers.map((index) => [`agent/${index}.txt`, `ASK agent-${index} `])),
        ...Object.fromEntries(ordered.map((index) => [`ordered/${index}.txt`, `ASK ordered-${index} `])),
      },
    },
  );
  const expected = [
    ...numbers.flatMap((index) => ['first', 'left', 'right'].map((step) => `steps-${index}-${step}`)),
    ...numbers.flatMap((index) => [`agent-${index}-saved`, `agent-${index}-said`, `parts-${index}`]),
    ...ordered.map((index) => `ordered-${index}`),
    ...numbers.slice(0, pages).map((page) => `page-${page}`),
    ...found.flatMap((name) => [name, `each-${name}`]),
    ...numbers.slice(0, pages).map((round) => `again-${round + 1}`),
    'last',
  ];

  /** A call is finished once its reply is in a journal. To ask the same again after that is to pay twice. */
  function calls() {
    const { journals } = box.workspace;
    const lines = readdirSync(journals).flatMap((file) => box.read(join(journals, file)).split('\n'));
    const serials = lines.filter((line) => line.endsWith('}')).flatMap((line) => [...line.matchAll(/reply(\d+)\./g)]);
    const journalled = new Set(serials.map(([, serial]) => Number(serial)));
    const repeated = [...asked.values()].filter((tries) => tries.slice(0, -1).some((one) => journalled.has(one)));
    return {
      calls: server.requests.length,
      lostInFlight: server.requests.length - journalled.size,
      lostAfterSending: server.requests.filter(({ wasSent }, serial) => wasSent && !journalled.has(serial)).length,
      callsRepeated: repeated.length,
    };
  }
  return { box, expected, calls, flight };
}
