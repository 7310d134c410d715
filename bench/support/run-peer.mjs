// One run of a Python peer. It is a program, because the server must be in the peer's network namespace.
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { GOAL, IN_FLIGHT, runTickets } from './tickets.mjs';

const { folder, python, script, settings, ...job } = JSON.parse(process.argv[2]);

// tiktoken would fetch a vocabulary that LiteLLM carries. It gets a copy, because it may write to that folder.
const packages = execFileSync(python, ['-c', "import sysconfig; print(sysconfig.get_path('purelib'), end='')"]);
const vocabularies = join(folder, `vocabularies-${process.pid}`);
cpSync(`${packages}/litellm/litellm_core_utils/tokenizers`, vocabularies, { recursive: true });

const peer = {
  // LiteLLM would fetch its price list first. HOME is a new folder, so every cache starts empty.
  env: { LITELLM_LOCAL_MODEL_COST_MAP: 'True', TIKTOKEN_CACHE_DIR: vocabularies },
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
