import { relative } from 'node:path';
import { redact } from '../system/secrets.js';
import { clip, oneLine } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import type { Checkpoint, Return } from './return-tag.js';
import { type Subtask, splitId } from './subtask.js';

const STATUS_LIMIT = 500;

export interface StatusContent extends Checkpoint {
  mark: string;
  problem?: string;
  return?: Pick<Return, 'tag' | 'files' | 'proof'>;
}

/** The longest texts are cut until the file fits. The journal has them in full. */
export function renderStatus(subtask: Subtask, content: StatusContent, now = new Date()): string {
  const shortPath = (file: string): string =>
    file.startsWith(`${subtask.workspace.root}/`) ? relative(subtask.workspace.root, file) : file;
  const plain = (text = ''): string => oneLine(redact(text).slice(0, 4 * STATUS_LIMIT));
  const texts = {
    name: plain(subtask.name),
    next: plain(content.next),
    problem: plain(content.problem),
    files: plain(content.return?.files.map(shortPath).join(', ')),
    proof: plain(content.return?.proof),
  };
  const render = (room: number): string => {
    const text = fillTemplate(`${subtask.language}/status.md`, {
      ...Object.fromEntries(Object.entries(texts).map(([field, whole]) => [field, clip(whole, room)])),
      // What went wrong matters more to a reader than what was written.
      problem: clip(texts.problem, 3 * room),
      date: splitId(subtask.id).date,
      time: now.toTimeString().slice(0, 5),
      mark: content.mark,
      progress: `${content.completed}/${content.total}`,
      tag: content.return?.tag,
    });
    return `${text}\n`;
  };
  let room = STATUS_LIMIT;
  let text = render(room);
  while (text.length > STATUS_LIMIT && room > 1) {
    room = Math.floor(room * 0.85);
    text = render(room);
  }
  return text;
}
