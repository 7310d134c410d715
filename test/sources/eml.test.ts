import { expect, test } from 'vitest';
import { attached, mailOf, multipart, part, pngStart } from '../support/books-and-mail.js';
import { placesOf, readAs } from '../support/documents.js';

const read = (body, options, head) => readAs('a.eml', mailOf(body, head), options);
const plain = (text) => part('text/plain', text);
const GBK = '\xc7\xe5';

function inlinePng(id, width, height) {
  return part(
    `image/png; name=${id}.png`,
    pngStart(width, height).toString('base64'),
    'Content-Transfer-Encoding: base64',
    `Content-ID: <${id}>`,
  );
}

test('a mail has its headers as written, and its text once, from the HTML', async () => {
  const head =
    'Received: x\r\nSubject: =?windows-1252?Q?=93Caf=E9=94?=\r\n prices\r\nDate: Mon, 1 Jun 2026 23:30:00 -0700\r\nCc: c@x\r\nTo: b@x\r\nFrom: =?gbk?B?x+U=?= <a@x>';
  const body = multipart('alternative', plain('50 35'), part('text/html', '<s>50</s> 35'));
  expect(await read(body, {}, head)).toEqual({
    text: 'From: 清 <a@x>\nTo: b@x\nCc: c@x\nDate: Mon, 1 Jun 2026 23:30:00 -0700\nSubject: “Café” prices\n\n~~50~~ 35',
    places: [],
  });
});

test.each([
  [part('text/plain; charset=gb2312', GBK), '清'],
  [part('text/html', `<meta charset=gbk>${GBK}`), '清'],
  [part('text/plain; charset=windows-1252', '=80=\r\n5', 'Content-Transfer-Encoding: quoted-printable'), '€5'],
  [part('text/plain; format=flowed', 'one \r\nline'), 'one line'],
  [multipart('alternative', plain('Only here'), part('text/html', '<p></p>')), 'Only here'],
  [multipart('signed', plain('Signed'), attached('smime.p7s', 'application/pkcs7-signature', 'x')), 'Signed'],
  [multipart('mixed', plain('Signed'), attached('a.asc', 'text/plain', '-----BEGIN PGP SIGNATURE-----')), 'Signed'],
  [multipart('mixed', plain('Sent'), attached('ATT00001.htm', 'text/html', '<html><div></div></html>')), 'Sent'],
  [
    multipart('related', part('text/html', 'Bye <img src="cid:a" alt=Logo>'), inlinePng('a', 200, 60)),
    'Bye [picture: Logo]',
  ],
])('a body is read with no gap: %#', async (body, text) => {
  expect(await read(body)).toEqual({ text: `Subject: Hi\n\n${text}`, places: [] });
});

test.each([
  [plain(GBK), undefined],
  [part('text/plain; charset=us-ascii', GBK), undefined],
  [plain('a'), `Subject: ${GBK}`],
  [plain('a'), 'Subject: =?unknown-8bit?B?x+U=?='],
  [multipart('mixed', plain('a'), attached('a.txt', 'text/plain', [0xc7, 0xe5])), undefined],
])('undeclared bytes are not guessed at: %#', async (body, head) => {
  const { text, gaps } = await read(body, {}, head);
  expect(text).toContain('(not read)');
  expect(gaps[0].reason).toContain('--encoding');
  expect((await read(body, { encoding: 'gbk' }, head)).text).toContain('清');
});

const FOOTER = 'Example Gardens Ltd is registered in England, and sends you this because you asked for it.';
test.each([
  ['The price is 35 euro.', 'Please view in browser', 'The price is 35 euro.'],
  ['价格是三十五元', '请在浏览器中查看', '价格是三十五元'],
  [`Pay 35.\n\n${FOOTER}`, FOOTER, 'Pay 35.'],
  ['*PAY* 35\n<https://a.invalid/track?id=1>\n\n[image: Our logo]\n\n-----', 'Pay 35', ''],
])('what only the plain version says follows the HTML: %#', async (text, html, more) => {
  const versions = [part('text/plain', text), part('text/html', html)].map((one) =>
    Buffer.from(one).toString('latin1'),
  );
  expect((await read(multipart('alternative', ...versions))).text).toBe(
    `Subject: Hi\n\n${html}${more && `\n\n[in the plain text version]\n${more}`}`,
  );
});

test.each(['\r', '\r\r\n'])('a mail whose lines end in %j reads the same', async (end) => {
  const mail = mailOf(multipart('mixed', plain('One\r\n\r\nTwo'), attached('n.txt', 'text/plain', 'Three')));
  expect(await readAs('a.eml', String(mail).replaceAll('\r\n', end))).toEqual(await readAs('a.eml', mail));
});

test('attachments and forwarded mails are places, with names of their own', async () => {
  const inner = `Subject: Old\r\n${multipart('mixed', plain('Before'), attached('n.txt', 'text/plain', 'Deep'))}`;
  const body = multipart(
    'mixed',
    plain('See these'),
    attached('n.txt', 'text/plain; charset=gbk', [0xc7, 0xe5]),
    attached('n.txt', 'text/plain', 'Second'),
    part('message/rfc822; name="Re: a.pdf"', inner),
  );
  expect(placesOf(await read(body))).toEqual([
    [{}, 'Subject: Hi\n\nSee these'],
    [{ attachment: 'n.txt' }, '清'],
    [{ attachment: 'n (2).txt' }, 'Second'],
    [{ attachment: 'Re: a.pdf' }, 'Subject: Old\n\nBefore'],
    [{ attachment: 'Re: a.pdf / n.txt' }, 'Deep'],
  ]);
});

test('a pasted screenshot is read where it stands', async () => {
  const body = multipart(
    'related',
    part('text/html', 'See <img src="cid:a" alt="image.png"> now'),
    inlinePng('a', 900, 500),
  );
  expect((await read(body)).gaps).toEqual([{ reason: 'attachment "a.png": is a picture.' }]);
  expect((await read(body, { transcriber: async () => ({ text: '42' }) })).text).toContain('picture: 42] now');
});

test.each([
  [multipart('encrypted', part('application/pgp-encrypted', 'Version: 1')), 'is encrypted'],
  [part('application/pkcs7-mime; smime-type=enveloped-data', 'x'), 'is encrypted'],
  [plain('-----BEGIN PGP MESSAGE-----\r\nx'), 'is encrypted'],
  [
    multipart('mixed', plain('a'), attached('winmail.dat', 'application/ms-tnef', 'x')),
    'attachment "winmail.dat": is Outlook',
  ],
  [multipart('mixed', plain('a'), plain('b'.repeat(40))).slice(0, -20), 'is cut short'],
  [part('text/html', '<img src="https://a.invalid/offer.png">'), 'only pictures'],
  [part('text/plain; charset=utf-7', '+AGE-'), 'UTF-7'],
])('what cannot be read is a gap: %#', async (body, problem) => {
  expect((await read(body)).gaps).toEqual([{ reason: expect.stringContaining(problem) }]);
});

test.each([
  ['', 'is not the mail'],
  ['Note: buy tea\n\nand milk', 'is not the mail'],
  ['From a@x Mon Jun 1 10:00:00 2026\nTo: b@x\n\nHi\n\n'.repeat(2), 'is a mailbox'],
])('a file that is not one mail is refused: %#', async (text, problem) => {
  await expect(readAs('a.eml', text)).rejects.toThrow(problem);
});
