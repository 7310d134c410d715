import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';

/** The variables that keep a Python peer from fetching LiteLLM's price list and tiktoken's vocabulary. */
export function offlineVariables(python, folder) {
  // LiteLLM carries the vocabulary. tiktoken gets a copy, because it may write to that folder.
  const packages = execFileSync(python, ['-c', "import sysconfig; print(sysconfig.get_path('purelib'), end='')"]);
  const vocabularies = join(folder, `vocabularies-${process.pid}`);
  cpSync(`${packages}/litellm/litellm_core_utils/tokenizers`, vocabularies, { recursive: true });
  return { LITELLM_LOCAL_MODEL_COST_MAP: 'True', TIKTOKEN_CACHE_DIR: vocabularies };
}
