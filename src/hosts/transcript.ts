import { accessSync, constants, statSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { parseJson } from '../system/documents.js';
import { InputError } from '../system/errors.js';
import { readLines, readProblem, readText } from '../system/read.js';
import { redact } from '../system/secrets.js';
import { clip } from '../system/text.js';

const MAX_DOCUMENT_BYTES = 64 * 1024 * 1024;

interface Turn {
  role: 'user' | 'assistant';
  text: string;
}

/** What is kept of a conversation, in its own words. */
export interface TranscriptExcerpt {
  firstRequest: string;
  /** The user's other messages, oldest first. */
  laterRequests: string[];
  latestTurns: Turn[];
}

/** At most about `characters` of a transcript: a sixth for the first request, a third for the later ones, half for the end. */
export function readExcerpt(file: string, characters: number): TranscriptExcerpt {
  const requests = new Latest(characters / 3);
  const turns = new Latest(characters / 2);
  let firstRequest: string | undefined;
  for (const { role, text: written } of turnsIn(file)) {
    // Redacted before clipping, which could leave half a key.
    const text = redact(written);
    if (role === 'user' && firstRequest === undefined) firstRequest = clip(text, characters / 6);
    else if (role === 'user') requests.add({ role, text: clip(text, characters / 12) });
    turns.add({ role, text: clip(text, characters / 4) });
  }
  if (firstRequest === undefined) {
    throw new InputError(
      `${file}: holds no message from the user. Give a session's JSONL file, a JSON list of messages, ` +
        'or text whose turns start with "User:" and "Assistant:".',
    );
  }
  return { firstRequest, laterRequests: requests.turns.map(({ text }) => text), latestTurns: turns.turns };
}

/** The newest turns that fit. */
class Latest {
  readonly turns: Turn[] = [];
  private length = 0;

  constructor(private readonly room: number) {}

  add(turn: Turn): void {
    this.turns.push(turn);
    this.length += Latest.sizeOf(turn);
    while (this.length > this.room) this.length -= Latest.sizeOf(this.turns.shift() as Turn);
  }

  private static sizeOf({ role, text }: Turn): number {
    return role.length + text.length + 4;
  }
}

/** A host's JSONL is read a line at a time, because it can be hundreds of megabytes. */
function* turnsIn(file: string): Generator<Turn> {
  checkReadable(file);
  let isJsonl = false;
  for (const { text } of readLines(file)) {
    const record = parseJson(text);
    isJsonl ||= typeof record === 'object' && record !== null;
    if (isJsonl) yield* turnsOf(record);
    else if (text.trim()) break;
  }
  if (isJsonl) return;
  const text = readText(file, MAX_DOCUMENT_BYTES);
  const document = parseJson(text);
  yield* document === undefined ? labelledTurns(stripVTControlCharacters(text)) : turnsOf(document);
}

function checkReadable(file: string): void {
  try {
    accessSync(file, constants.R_OK);
  } catch (error) {
    throw new InputError(readProblem(file, error));
  }
  if (!statSync(file).isFile()) throw new InputError(`${file}: is not a file. Name the transcript's own file.`);
}

const messageSchema = z.object({
  role: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['user', 'assistant'])),
  content: z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]),
});

const recordSchema = z.object({
  /** Records of other types may hold copies of messages. */
  type: z.enum(['user', 'assistant', 'message', 'response_item']).optional(),
  messages: z.array(z.unknown()).optional(),
  /** Claude Code, pi and OpenClaw. */
  message: z.unknown().optional(),
  /** Codex. */
  payload: z.unknown().optional(),
  isMeta: z.boolean().optional(),
  isSidechain: z.boolean().optional(),
  isCompactSummary: z.boolean().optional(),
});

/** Hosts put text of their own into the user's turns. */
const FROM_THE_HOST =
  /^(<(command-|local-command-|system-reminder|task-notification|environment_context|user_instructions|ide_)|# AGENTS\.md instructions|\[Request interrupted)/;

/** Tool calls, tool results and thinking have no `text`, and so are left out. */
function turnsOf(value: unknown): Turn[] {
  if (Array.isArray(value)) return value.flatMap(turnsOf);
  const record = recordSchema.safeParse(value).data;
  if (!record || record.isMeta || record.isSidechain || record.isCompactSummary) return [];
  if (record.messages) return turnsOf(record.messages);
  const message = messageSchema.safeParse(record.message ?? record.payload ?? value).data;
  if (!message) return [];
  const { role, content } = message;
  const text = (typeof content === 'string' ? [content] : content.map((part) => part.text ?? ''))
    .map((part) => part.trim())
    .filter((part) => part && !(role === 'user' && FROM_THE_HOST.test(part)))
    .join('\n');
  return text ? [{ role, text }] : [];
}

const LABEL = /^[#*> \t]{0,8}(?:(user|human|用户)|assistant|ai|助手)\** ?(?:[:：]\**|$)/gim;

function* labelledTurns(text: string): Generator<Turn> {
  const labels = [...text.matchAll(LABEL)];
  for (const [position, label] of labels.entries()) {
    const content = text.slice(label.index + label[0].length, labels[position + 1]?.index).trim();
    if (content) yield { role: label[1] ? 'user' : 'assistant', text: content };
  }
}
