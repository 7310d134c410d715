import { splitHead } from '../board/hand-front-matter.js';
import { InputError } from '../system/errors.js';
import { withoutMarker } from '../system/markdown.js';
import { readText } from '../system/read.js';

const MAX_TASK_BYTES = 1024 * 1024;
const GOAL = /^[*_]{0,2}(?:任务)?(?:目标|goal)[*_]{0,2}\s?[:：][*_]{0,2}(.*)/i;
const NOTE = /^[*_]{0,2}(?:备注|notes?)[*_]{0,2}\s?[:：][*_]{0,2}(.*)/i;

/** The goal and the notes of a task file that a person or an agent wrote. One that cannot be read has neither. */
export function readHandWrittenTask(file: string): { goal?: string; notes: string[] } {
  let text: string;
  try {
    text = readText(file, MAX_TASK_BYTES);
  } catch (error) {
    if (error instanceof InputError) return { notes: [] };
    throw error;
  }
  const { head, body } = splitHead(text);
  const below = goalAndNotes(body);
  return { ...below, goal: below.goal || goalAndNotes(head).goal };
}

function goalAndNotes(text: string): { goal?: string; notes: string[] } {
  let goal: string | undefined;
  const notes: string[] = [];
  let heading = '';
  for (const line of text.split('\n')) {
    const content = withoutMarker(line).trim();
    if (content.startsWith('#')) heading = content.replace(/^#+\s*/, '');
    else if (/^(备注|notes?\b)/i.test(heading)) notes.push(content);
    else {
      goal ||= /^(目标|goal)$/i.test(heading) ? content : GOAL.exec(content)?.[1]?.trim();
      notes.push(NOTE.exec(content)?.[1]?.trim() ?? '');
    }
  }
  return { goal, notes: notes.filter(Boolean) };
}
