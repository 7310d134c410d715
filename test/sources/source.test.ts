import { truncateSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { PDFDocument, PDFName, PDFString } from 'pdf-lib';
import { describe, expect, test } from 'vitest';
import { readSource } from '../../src/sources/source.js';
import { sandbox } from '../support/sandbox.js';
import { fault, pdfOf, serving, webServer } from '../support/toolbox.js';

const PAGE = `<!doctype html><html><head><title>Kyoto</title><style>p { color: red }</style></head><body>
<script>track()</script><h1>Temples</h1><p>Visit <a href="/kiyomizu">清水寺</a> &amp; snake_case [1].</p>
<img src="data:image/png;base64,AAAA" alt="A gate"><svg><title>icon</title></svg>
<table><tr><th>Name</th><th>Fee</th><th>Ward</th></tr><tr><td>Fushimi</td><td></td><td>South</td></tr></table></body></html>`;

describe('a file', () => {
  test('reads the same with a BOM and any line ends', async () => {
    expect(await readSource(sandbox().write('a.md', '\ufeff一\r\ntwo\rthree\n'))).toBe('一\ntwo\nthree\n');
  });

  test('of HTML gives what a reader sees, and its markup when raw', async () => {
    const file = sandbox().write('page.HTML', PAGE);
    expect(await readSource(file)).toBe(
      'Kyoto\n\n# Temples\n\nVisit [清水寺](/kiyomizu) & snake_case [1].\n\n[picture: A gate]\n\n| Name | Fee | Ward |\n| Fushimi |  | South |',
    );
    expect(await readSource(file, { raw: true })).toBe(PAGE);
  });

  test.each(['book.pdf', 'download'])('that is a PDF keeps its page numbers: %s', async (name) => {
    const file = sandbox().write(name, await pdfOf('First', '', 'Third'));
    expect(await readSource(file)).toBe('[page 1]\nFirst\n\n[page 2]\n(no text on this page)\n\n[page 3]\nThird');
  });

  test('that is a PDF keeps Chinese in a font that it does not embed', async () => {
    const pdf = await PDFDocument.create();
    const { context } = pdf;
    const { node } = pdf.addPage();
    const BaseFont = 'STSong-Light';
    const CIDSystemInfo = { Registry: PDFString.of('Adobe'), Ordering: PDFString.of('GB1'), Supplement: 2 };
    const face = { Subtype: 'CIDFontType0', BaseFont, CIDSystemInfo, FontDescriptor: { FontName: BaseFont, Flags: 6 } };
    const font = { Type: 'Font', Subtype: 'Type0', BaseFont, Encoding: 'UniGB-UCS2-H', DescendantFonts: [face] };
    node.setFontDictionary(PDFName.of('Song'), context.register(context.obj(font)));
    node.addContentStream(context.register(context.stream('BT /Song 12 Tf 50 600 Td <6E056C345BFA> Tj ET')));
    expect(await readSource(sandbox().write('a.pdf', Buffer.from(await pdf.save())))).toBe('[page 1]\n清水寺');
  });

  test.each([
    ['torn.pdf', () => '%PDF-1.7 and no more', 'cannot be read as a PDF'],
    ['app.html', () => '<script>draw()</script>', 'has no text'],
    ['gbk.txt', () => Buffer.from([0xc7, 0xe5, 0xcb, 0xae]), 'is not UTF-8 text'],
    ['utf16.txt', () => Buffer.from('plain', 'utf16le'), 'holds binary data'],
  ])('that cannot be read is reported: %s', async (name, content, problem) => {
    const file = sandbox().write(name, await content());
    await expect(readSource(file)).rejects.toMatchObject(fault('permanent', `${file}: ${problem}`));
  });

  test('that is missing, a folder or too large is reported', async () => {
    const box = sandbox({ 'huge.txt': '' });
    truncateSync(box.path('huge.txt'), 65 * 1024 * 1024);
    await expect(readSource(box.path('no.md'))).rejects.toMatchObject(fault('permanent', 'no.md: no such file'));
    await expect(readSource(box.dir)).rejects.toMatchObject(fault('permanent', 'is a folder'));
    await expect(readSource(box.path('huge.txt'))).rejects.toMatchObject(fault('permanent', 'larger than 64 MB'));
  });
});

describe('a URL', () => {
  test('is followed through redirects, unpacked, and its links made absolute', async () => {
    const { url } = await webServer((request, response) => {
      if (request.url === '/') response.writeHead(302, { location: '/guide/' }).end();
      else
        response
          .writeHead(200, { 'content-type': 'text/html', 'content-encoding': 'gzip' })
          .end(gzipSync('<a href="next">On</a>'));
    });
    expect(await readSource(url)).toBe(`[On](${url}/guide/next)`);
  });

  test.each([
    ['text/plain; charset=GBK', [0xc7, 0xe5, 0xcb, 0xae], '清水'],
    ['text/html; charset="iso-8859-1"', [0x93, 0xe9, 0x94], '“é”'],
    ['text/html', [...Buffer.from('<meta charset="gb2312">'), 0xc7, 0xe5], '清'],
    ['application/json', Buffer.from('{"a":"<b>"}'), '{"a":"<b>"}'],
  ])('is decoded as it declares: %s', async (type, bytes, text) => {
    const { url } = await serving(Buffer.from(bytes), { 'content-type': type });
    expect(await readSource(url)).toBe(text);
  });

  test('may be a PDF that the server does not name as one', async () => {
    const { url } = await serving(await pdfOf('Fetched'), { 'content-type': 'application/octet-stream' });
    expect(await readSource(url)).toBe('[page 1]\nFetched');
  });

  test.each([
    ...[401, 403, 404, 410].map((status) => [status, 'permanent']),
    ...[408, 429, 500, 503].map((status) => [status, 'network']),
  ])('that answers %i is a %s fault', async (status, kind) => {
    const { url } = await serving('Sorry', {}, status);
    await expect(readSource(url)).rejects.toMatchObject(fault(kind, `${url}: answered ${status}`));
  });

  test.each([
    ['7', 7000],
    ['Wed, 21 Oct 2015 07:28:00 GMT', 0],
    ['999999999', 3_600_000],
    ['soon', undefined],
  ])('passes on Retry-After: %s', async (header, retryAfterMs) => {
    const { url } = await serving('', { 'retry-after': header }, 429);
    await expect(readSource(url)).rejects.toMatchObject({ retryAfterMs });
  });

  test.each([
    [200, '<h1>Please verify you are human</h1>', {}],
    [200, '<p>请完成安全验证</p>', {}],
    [503, '<title>Just a moment...</title><script>go()</script>', {}],
    [429, '', { 'cf-mitigated': 'challenge' }],
  ])('behind a captcha is permanent, raw too: %i %s', async (status, body, headers) => {
    const { url } = await serving(body, headers, status);
    await expect(readSource(url, { raw: true })).rejects.toMatchObject(fault('permanent', 'is behind a captcha'));
  });

  const FORM = '<input name="p" type="password">';
  const ARTICLE = '<p>More on that.</p>'.repeat(60);
  test.each([
    ['/page', `<p>Sign in</p>${FORM}`, 'is behind a login'],
    ['/users/sign_in', '<p>Your email</p>', 'is behind a login'],
    ['/login?next=1', FORM + ARTICLE, 'is behind a login'],
    ['/page', FORM + ARTICLE, 'More on that'],
    ['/docs/login', ARTICLE, 'More on that'],
    ['/blogin', '<p>Short</p>', 'Short'],
    ['/wp-login.php', FORM + ARTICLE, 'is behind a login'],
    ['/news/new-passport-rules', FORM + ARTICLE, 'More on that'],
    ['/wiki/Passport', FORM + ARTICLE, 'More on that'],
    ['/blog/how-to-log-in-with-sso', '<p>Short</p>', 'Short'],
  ])('is told from a login page by two signs: %s %#', async (location, body, expected) => {
    const { url } = await webServer((request, response) =>
      request.url === location
        ? response.writeHead(200, { 'content-type': 'text/html' }).end(body)
        : response.writeHead(302, { location }).end(),
    );
    expect(await readSource(url).catch((error) => error.message)).toContain(expected);
  });

  test.each([
    [503, 'network'],
    [404, 'permanent'],
  ])('that answers %i is no login page, though it has the form of every page', async (status, kind) => {
    const { url } = await serving(`${FORM}<p>Sorry</p>`, { 'content-type': 'text/html' }, status);
    await expect(readSource(url)).rejects.toMatchObject({
      kind,
      message: expect.stringContaining(`answered ${status}`),
    });
  });

  test('that only speaks of captchas is read', async () => {
    const { url } = await serving(`<p>Sites ask you to verify you are human.</p>${'<p>More on that.</p>'.repeat(60)}`);
    expect(await readSource(url)).toContain('Sites ask you');
  });

  test.each([
    ['', 'text/plain', 'is empty'],
    ['<div id="app"></div><script>draw()</script>', 'text/html', 'has no text'],
    [Buffer.from([0x89, 0x50, 0x4e, 0x47]), 'image/png', 'is a damaged picture'],
  ])('with nothing to read is reported: %#', async (body, type, problem) => {
    const { url } = await serving(body, { 'content-type': type });
    await expect(readSource(url)).rejects.toMatchObject(fault('permanent', problem));
  });

  test('whose connection breaks may pass, and one that redirects for ever will not', async () => {
    const broken = await webServer((_, response) => response.writeHead(200).write('half', () => response.destroy()));
    await expect(readSource(broken.url)).rejects.toMatchObject(fault('network', `${broken.url}: could not be fetched`));
    const loop = await serving('', { location: '/' }, 302);
    await expect(readSource(loop.url)).rejects.toMatchObject(fault('permanent', 'redirect count exceeded'));
  });

  test('is given up when the signal aborts', async () => {
    const stop = new AbortController();
    const reason = new Error('Stopped');
    const { url } = await webServer(() => stop.abort(reason));
    await expect(readSource(url, { signal: stop.signal })).rejects.toBe(reason);
  });
});
