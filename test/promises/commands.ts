import { once } from 'node:events';
import { relative } from 'node:path';
import { fieldsOf, readHelp } from './facts.js';
import { everySetting } from './files.js';

/** `--help` does not list these, but they stand in people's crontabs and hooks. */
const HIDDEN = ['claude-hook', 'cron tick'];

/** Whether a journal has these depends on how long its steps took. */
const TIMED = ['activity', 'checkpoint'];

/** Every command, with its flags. */
export async function listCommands({ cli, offer }) {
  const queue = ['', ...HIDDEN];
  for (const command of queue) {
    const { stdout } = await cli([...command.split(' ').filter(Boolean), '--help']);
    // The help of an unknown command is that of its parent.
    if (!stdout.startsWith(`Usage: openclaw-tasks ${command}`)) continue;
    const { facts, commands } = readHelp(stdout);
    offer(`help: ${command}`, facts);
    queue.push(...commands.map((name) => `${command} ${name}`.trim()));
  }
}

/** Runs the commands as a script would. A call is named by its words, so none that has been recorded may change. */
export async function runCommands({ box, cli, start, offer, url }) {
  const made = new Map();
  /** With `stdin`, even an empty one, it is a process of its own, whose environment holds nothing of ours. */
  async function call(line, options) {
    const args = line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', '').replace('URL', url));
    const { code, stdout } = await cli([...args, '--json'], options);
    const json = stdout ? JSON.parse(stdout) : undefined;
    if (json?.records) json.records = json.records.filter(({ type }) => !TIMED.includes(type));
    made.set(line, (made.get(line) ?? 0) + 1);
    offer(`run: ${line}${made.get(line) > 1 ? ` (${made.get(line)})` : ''}`, [`exit ${code}`, ...fieldsOf(json)]);
    return json;
  }
  const apart = (line, stdin = '') => call(line, { stdin });

  await call('tasks plan --file birds.yaml');
  await call('tasks spawn');
  await call('tasks spawn birds --yes --concurrency 1 --budget 1M');
  await call('tasks status --watch');
  await call('tasks aggregate birds --out birds.json --force');
  offer('file: birds.json', fieldsOf(JSON.parse(box.read('birds.json'))));
  await call('tasks aggregate birds --out birds.csv --no-synthesis');
  offer('file: birds.csv', box.read('birds.csv').trim().split(/\r?\n/, 1));
  await call('tasks logs read --follow');
  await call('tasks run --file birds.yaml --yes');
  offer('variables: subagent', box.read('subagent.env').trim().split('\n'));
  await call('tasks plan "List the birds" --source notes/a.md --sources-from list.txt --draft draft.yaml');
  await call('tasks run "List the birds" --source notes/a.md --project words --language zh --fresh -y');
  await call('tasks plan --file absent.yaml');
  await call('tasks status absent');

  await call('tasks run --file cli.yaml --yes');
  await call('tasks resume cli');
  await call('tasks wait cli --timeout 5');
  await call('tasks steer cli-waits "Only birds"');
  await call('tasks skip cli-waits notes/b.md');
  await call('tasks stop cli-waits');
  await call('tasks answer cli-asks Herons');
  await call('tasks retry cli-blocked --budget 2M');
  await call('tasks close cli-blocked');
  await call('tasks stop cli');
  await call('tasks status cli');

  await call('tasks plan --file by-hand.yaml');
  await apart('tasks append hand --unit one --source notes/a.md', '- heron: one');
  await call('tasks checkpoint hand --completed 1/2 --next More');
  await call('tasks return hand --tag done --completed 2/2 --lesson "Look up" --wrote list.txt');
  await call('tasks assess "Compare these" --sources 14 --turns 9 --context 80% --browsing');
  await apart('tasks rescue saved --goal Count --next "Read on" --note "No owls" --source notes/b.md', '- wren');
  const session = { session_id: 's', transcript_path: box.path('transcript.jsonl') };
  await apart('claude-hook', JSON.stringify({ ...session, hook_event_name: 'SessionStart' }));

  await call('tasks run --file change.yaml --yes');
  await call('tasks merge change');
  await call('tasks cleanup birds --recent');
  await apart('tasks cleanup birds --recent --approve "only this project"');

  await call('skills list');
  await call('skills check');
  await call('skills match "count the birds"');
  await call('skills graph count');
  await call('skills new mine');
  await call('skills run count --session s');
  await call('skills meta-runs replay s');
  await call('skills run count --session s --input 3');
  await call('skills meta-runs s --verbose');
  await call('skills meta-runs reconstruct s');

  await call('ask "Name a bird"');
  await call('metrics');
  await call('logs');
  await call('sessions cleanup --dir store --language en');
  await apart('cron add --dir store --yes');
  await apart('cron list');
  await apart('cron tick --since 2100-01-01T00:00:00Z --dir store');
  await apart('cron remove');
  await apart('setup codex');
  await call('--workspace set-up init --base-url URL --model scripted --context-tokens 8000');
  await apart('--workspace set-up doctor');

  box.write('configured/orchestrator.yaml', everySetting(url));
  await call('--workspace configured tasks plan --file every-key.yaml');
  await call('--workspace configured tasks run --file told.yaml --yes');
  offer('variables: notify', box.read('notify.env').trim().split('\n'));

  const places = { OPENCLAW_STATE_DIR: box.path('state'), OPENCLAW_HOME: box.path('own'), OPENCLAW_PROFILE: 'work' };
  for (const [name, value] of Object.entries(places)) {
    const { stdout } = await cli(['skills', 'new', 'a', '--json'], {
      env: { OPENCLAW_WORKSPACE_DIR: '', [name]: value },
    });
    offer(`variables: ${name}`, [relative(box.dir, JSON.parse(stdout).file)]);
  }

  const web = start(['web', '--json']);
  try {
    const [printed] = await Promise.race([once(web.stdout, 'data'), once(web, 'close')]);
    const served = JSON.parse(printed);
    const { status } = await fetch(served.url, { redirect: 'manual' });
    offer('run: web', [`answers: ${status < 400}`, ...fieldsOf(served)]);
  } finally {
    web.kill('SIGKILL');
  }
}
