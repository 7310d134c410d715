import { digestOf } from '../system/digest.js';
import { knownSecrets } from '../system/secrets.js';
import type { Endpoint } from './endpoint.js';
import type { Message, Replay } from './model.js';

type Turn = Extract<Message, { role: 'assistant' }>;

const writerOf = ({ api, model }: Endpoint): string => `${api} ${model}`;

/**
 * A signature holds only for the exact text, and journals are redacted and have their paths rewritten for workers.
 * So what must go back is encoded, with any key in it replaced by a mark that only a holder of the key can undo.
 */
export function replayOf(kept: unknown, tokens: number, endpoint: Endpoint): Replay {
  if (kept === undefined) return { writer: writerOf(endpoint) };
  const sealed = Buffer.from(hideSecrets(JSON.stringify(kept))).toString('base64');
  return { writer: writerOf(endpoint), sealed, tokens };
}

/** What `replayOf` was given. Undefined if it can no longer be had as it was. */
export function keptIn<Kept>(replay: Replay | undefined): Kept | undefined {
  const json = replay?.sealed && showSecrets(Buffer.from(replay.sealed, 'base64').toString());
  try {
    return json ? JSON.parse(json) : undefined;
  } catch {
    return undefined;
  }
}

/** Reasoning goes back only to the model that wrote it. A turn that names no writer is from an earlier release. */
export function forModel(turn: Turn, endpoint: Endpoint): Turn {
  return !turn.replay || turn.replay.writer === writerOf(endpoint) ? turn : withoutReasoning(turn);
}

export function withoutReasoning({ role, content, toolCalls }: Turn): Turn {
  return { role, content, toolCalls: toolCalls?.map(({ extra, ...call }) => call) };
}

/** Four digits of a digest tell a few keys apart, and are too few to find one by. */
const markOf = (secret: string): string => `[hidden key ${digestOf(secret).slice(0, 4)}]`;
const inJson = (secret: string): string => JSON.stringify(secret).slice(1, -1);

function hideSecrets(json: string): string {
  return knownSecrets().reduce((text, secret) => text.replaceAll(inJson(secret), markOf(secret)), json);
}

/** Undefined if one of the keys is not known here. */
function showSecrets(json: string): string | undefined {
  const shown = knownSecrets().reduce((text, secret) => text.replaceAll(markOf(secret), () => inJson(secret)), json);
  return /\[hidden key \w{4}\]/.test(shown) ? undefined : shown;
}
