import { expect, test } from 'vitest';
import { formatOfName } from '../../src/sources/formats.js';
import { documentOf } from '../../src/sources/read-bytes.js';
import { attached, bookParts, mailOf, multipart, part, xhtml } from '../support/books-and-mail.js';
import { noTranscriber, zipOf } from '../support/documents.js';

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 25);
const PAGE = `<style>.a > b { vertical-align: super }</style><h1 id="h">T</h1><table><tr><th colspan="2">a</th></tr>
<tr><td rowspan="2" class="a"><b>1</b></td><td><del>2</del><a href="#n" role="doc-noteref">1</a></td></tr></table>
<ol start="3" type="i"><li><pre> x</pre></li><li id="n" role="doc-footnote">n</li></ol><img src="cid:p"/><svg><text>t</text></svg>
<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math><label for="s">l</label><select id="s"><option>o</option></select>`;
const MAIL = multipart(
  'mixed',
  multipart('alternative', part('text/plain; format=flowed; charset=gbk', 'a'), part('text/html', PAGE)),
  attached('p.jpg', 'image/jpeg', Buffer.from('ffd8ffe00002ffc0'.padEnd(60, '1'), 'hex'), 'Content-ID: <p>'),
  part('message/rfc822', `Subject: =?utf-8?Q?a?=\r\n${part('text/plain', 'b')}`),
);
const BOOK = bookParts(
  { 'a.xhtml': xhtml(PAGE), 'b.xhtml': xhtml('<img src="toc"/>') },
  { toc: { 'a.xhtml#h': 'A', 'a.xhtml#n': 'N' } },
);

let seed = 1;
function random(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

function mutated(text) {
  const pieces = text.split(/(?=[<"\n=;])/);
  for (let count = 1 + random(6); count > 0; count--) {
    const other = [pieces[random(pieces.length)], '', '"99999999999', '"-1', String.fromCharCode(random(256)), '&#3;'];
    pieces.splice(random(pieces.length), random(2), other[random(2) && random(other.length)]);
  }
  return pieces.join('');
}

test.each([
  ['a.html', () => Buffer.from(mutated(PAGE))],
  ['a.eml', () => mailOf(mutated(MAIL))],
  [
    'a.epub',
    () => zipOf(Object.fromEntries(Object.entries(BOOK).map(([name, xml]) => [name, random(3) ? xml : mutated(xml)]))),
  ],
])('a mutated %s is read, or refused in words', async (name, make) => {
  for (let round = 0; round < ROUNDS; round++) {
    const bytes = make();
    if (random(10) === 0) bytes[random(bytes.length)] = random(256);
    const origin = { name, format: formatOfName(name), transcriber: noTranscriber };
    const { text, gaps = [] } = await documentOf(bytes, name, origin).catch(({ cause }) => {
      expect(cause.name, cause.stack).toBe('Error');
      return { text: '', gaps: [{ reason: cause.message }] };
    });
    for (const { reason } of gaps) expect(reason).toMatch(/^[^\0]+\.$/);
    // A mail's plain text may have controls of its own.
    if (name !== 'a.eml') expect([...text].filter((character) => character < '\t')).toEqual([]);
  }
});
