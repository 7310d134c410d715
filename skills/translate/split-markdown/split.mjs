import { text } from 'node:stream/consumers';

const PIECE_CHARACTERS = 3000;

const pieces = [''];
let fence;
let followsBlank = false;
for (const line of (await text(process.stdin)).split(/\r?\n/)) {
  const { length } = pieces.at(-1);
  // An indented line goes on with a list item or a code block. Text with no blank lines is still cut, but later.
  const mayCut = !fence && /^\S/.test(line) && length >= PIECE_CHARACTERS * (followsBlank ? 1 : 3);
  if (mayCut) pieces.push('');
  pieces[pieces.length - 1] += `${line}\n`;

  const [, marks, rest] = /^\s*(`{3,}|~{3,})([^`]*)$/.exec(line) ?? [];
  if (!fence) fence = marks;
  else if (marks?.startsWith(fence) && !rest.trim()) fence = undefined;
  followsBlank = !line.trim();
}
console.log(JSON.stringify(pieces.filter((piece) => piece.trim())));
