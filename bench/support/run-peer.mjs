// One run of a Python peer. It is a program, because the server must be in the peer's network namespace.
import { offlineVariables } from './litellm-offline.mjs';
import { GOAL, IN_FLIGHT, runTickets } from './tickets.mjs';

const { folder, python, script, settings, ...job } = JSON.parse(process.argv[2]);

const peer = {
  // HOME is a new folder, so every cache starts empty.
  env: offlineVariables(python, folder),
  // DocETL's default is four threads for each core.
  isUncapped: settings === 'default',
  async run(board) {
    const inFlight = settings === 'best' ? [String(IN_FLIGHT)] : [];
    await board.start([script, GOAL, ...inFlight], { program: python, node: [] }).ended;
    return { version: board.read('version') };
  },
  results: (board) => JSON.parse(board.read('results.json')),
};

console.log(JSON.stringify(await runTickets(folder, peer, job)));
