import { describe, expect, test } from 'vitest';
import { htmlText } from '../../src/sources/formats/html.js';
import { readSource } from '../../src/sources/source.js';
import { pngStart } from '../support/books-and-mail.js';
import { readAs, testSample } from '../support/documents.js';

const cases = (rows) => test.each(rows)('%s', (_, html, text) => expect(htmlText(html)).toBe(text));

testSample('rates.html', 'keeps its fares under Adult', async (file) => {
  expect(await readSource(file)).toContain(
    '| Route | Season | Adult | Child |\n| North Isle | Summer | 18 | 9 |\n| North Isle | Winter | 12 | 6 |\n| South Isle | Summer |  | 7 |\n| Harbour tour | Harbour tour | 25 | 11 |',
  );
});

describe('a table', () => {
  cases([
    [
      'has its caption and head first, and its foot last',
      '<table><tfoot><tr><td>Sum<td>3<tbody><tr><td>a<td>3<thead><tr><th>N<th>V</thead><caption>Fees</table>',
      'Fees\n\n| N | V |\n| a | 3 |\n| Sum | 3 |',
    ],
    [
      'ends a rowspan with its group',
      '<table><tbody><tr><td rowspan=0>a<td>1<tr><td rowspan=9>2<tbody><tr><td>b<td>3</table>',
      '| a | 1 |\n| a | 2 |\n| b | 3 |',
    ],
    [
      'has no column in which nothing starts',
      '<table><tr><td colspan=100>All<tr><td colspan=6>a<td colspan=6>b<tr><td colspan=4>c<td colspan=8>d</table>',
      '| All | All | All |\n| a | a | b |\n| c | d | d |',
    ],
    [
      'keeps a table in its cell',
      '<table><tr><th>A<th>B<tr><td><table><tr><td>1<td>2</table><td><p>x<p>y</table>',
      '| A | B |\n| \\| 1 \\| 2 \\| | x / y |',
    ],
    [
      'gives a hidden cell no column',
      '<table><tr><th>A<th>B<tr><td hidden>id7<td>1<td>2</table>',
      '| A | B |\n| 1 | 2 [hidden: id7] |',
    ],
    [
      'strikes each cell of a struck row',
      '<table><tr><td>a<td>1<tr style="text-decoration:line-through"><td>b<td>2</table>',
      '| a | 1 |\n| ~~b~~ | ~~2~~ |',
    ],
    [
      'that lays out a page is blocks',
      '<table><tr><td>Menu<td><h1>News</h1><p>Text</p><table role=presentation><tr><td>Tea<td>$3<tr><td>Tax<td>$1</table></table>',
      'Menu\n\n# News\n\nText\n\n| Tea | $3 |\n| Tax | $1 |',
    ],
  ]);
});

describe('text', () => {
  cases([
    [
      'that is raised, lowered or struck',
      '10<sup>6</sup> H<sub>2</sub>O 1<sup>st</sup> <del>50</del><ins>35</ins> <s>a</s> <strike>b</strike>',
      '10^{6} H_{2}O 1st ~~50~~[inserted: 35] ~~a~~ ~~b~~',
    ],
    [
      'that a style raises or strikes',
      '10<span style="VERTICAL-ALIGN: super">6</span> <del style="text-decoration:red line-through">5</del>',
      '10^{6} ~~5~~',
    ],
    [
      'that a rule raises or strikes',
      `<style><!-- /* } */ .a, p > .b { text-decoration: line-through } .a.new { text-decoration: none } span.c { vertical-align: sub }
      @media print { .d { vertical-align: super } } .d:hover { text-decoration: line-through } --></style>
      <p><span class=a>1</span> <span class="a new">2</span> <span class=b>3</span> <span class=c>4</span> <span class=d>5 <span class=b>6`,
      '~~1~~ 2 ~~3~~ _{4} 5 6',
    ],
    ['that is struck over several blocks', '<del><p>a</p><p>b</p></del>', '~~a~~\n\n~~b~~'],
    [
      'of neighbours',
      '<div>1</div><div>2</div><p style="display:flex"><span>3</span><span>4</span></p><button>5</button><button>6</button><br>7<span style="display:block">8</span>',
      '1\n\n2\n\n3 4\n\n5 6\n7\n\n8',
    ],
    ['that is hidden', '<span style="display:none">007</span>7', '[hidden: 007]7'],
    ['with a bare link to a note', '42<a href="#n">1</a> see <a href="#t">2</a>', '42[^1] see 2'],
    [
      'with notes',
      '<p>a<sup><a href="#n" role=doc-noteref>1</a></sup><p>b<aside id=n role=doc-footnote>Note <a href="#r" role=doc-backlink>↩</a></aside>',
      'a[^1]\n\n[^1]: Note\n\nb',
    ],
    [
      'in lists',
      '<ol start=4><li>a<ol type=i><li value=9>b<li>c</ol><li>d</ol><ol reversed type=A><li>e<li>f</ol><ul><li>g</ul>',
      '4. a\n   ix. b\n   x. c\n5. d\n\nB. e\nA. f\n\n- g',
    ],
    [
      'in definitions and quotations',
      '<dl><dt>Fee<dd>5<dt>Tax<dd>1</dl><blockquote><p>a<p>b</blockquote>',
      'Fee\n: 5\nTax\n: 1\n\n> a\n>\n> b',
    ],
    [
      'that is preformatted',
      '<pre><code class=language-py>if a:\n\n\n    <b>b</b><br>c</code></pre>',
      '```py\nif a:\n\n\n    b\nc\n```',
    ],
    ['with ruby', '<ruby>寺<rp>(<rt>てら<rp>)</ruby>へ', '寺(てら)へ'],
    [
      'in MathML, once',
      '<span><math><semantics><mrow><mn>2</mn><mfrac><mn>1</mn><mrow><mi>a</mi><mo>+</mo><msup><mi>b</mi><mn>2</mn></msup></mrow></mfrac></mrow><annotation>tex</annotation></semantics></math></span><span aria-hidden=true>21a+b2</span>',
      '2 1/(a+b^{2})',
    ],
    ['in a drawing', '<svg><title>chart</title><text>Q1</text><text>12</text></svg>', '[picture: Q1 / 12]'],
    ['after a base', '<base href="https://a.invalid/b/"><a href=c> d </a>e', '[d](https://a.invalid/b/c) e'],
    [
      'in XHTML',
      '<?xml version="1.0"?><html><head><title/><script src="a"/></head><body><del/>a<br/>b</body></html>',
      'a\nb',
    ],
  ]);
});

describe('a form', () => {
  cases([
    [
      'has its values',
      '<p>Name<input value="Example Gardens"><p><input type=checkbox checked>Yes<input type=radio>No<p>Size<select><option>S<option selected>M</select><p>Note<textarea>a\nb</textarea>',
      'Name Example Gardens\n\n[x] Yes [ ] No\n\nSize M\n\nNote a\nb',
    ],
    [
      'keeps its secrets',
      'a<input type=PASSWORD value=x><input type=hidden value=y><input autocomplete=current-password value=z>',
      'a',
    ],
    [
      'repeats a label that stands elsewhere',
      '<p><label for=a>Net</label><label for=b>Tax</label><p><input id=a value=9><input id=b value=1>',
      'Net Tax\n\nNet: 9 Tax: 1',
    ],
  ]);
});

describe('a page', () => {
  const GBK = Buffer.from([0xc7, 0xe5]);
  test.each([
    '<meta http-equiv="Content-Type" content="text/html; charset=gb2312">',
    '<?xml version="1.0" encoding="GBK"?>',
    `<!-- <meta charset=utf-8> --><script>${' '.repeat(5000)}</script><meta charset=gbk>`,
  ])('is read in the charset that it declares: %#', async (head) => {
    const page = Buffer.concat([Buffer.from(head), GBK]);
    expect((await readAs('a.html', page, { encoding: 'windows-1252' })).text).toBe('清');
  });

  test('with a BOM is read by it, and one that declares nothing is not guessed at', async () => {
    expect((await readAs('a.html', Buffer.from('\ufeff<meta charset=gbk>清', 'utf16le'))).text).toBe('清');
    await expect(readAs('a.html', GBK)).rejects.toThrow('--encoding');
    expect((await readAs('a.html', GBK, { encoding: 'gbk' })).text).toBe('清');
  });

  test.each([
    ['<frameset><frame src=a.html><frame src=b.html></frameset>', 'frames (a.html, b.html)'],
    ['<iframe src=a.html></iframe>', 'frames (a.html)'],
    ['<img src=scan.png>', 'only pictures (scan.png)'],
    ['<script>draw()</script>', 'It may need a browser'],
  ])('that only shows something else says so: %s', async (html, problem) => {
    expect((await readAs('a.html', `<title>T</title>${html}`)).gaps[0].reason).toContain(problem);
  });

  test('that is a picture of its own is read as one', async () => {
    const page = '<img src="data:image/png;base64,AAAA">';
    expect((await readAs('a.html', page)).gaps).toEqual([{ reason: 'is a picture.' }]);
    expect((await readAs('a.html', page, { transcriber: async () => ({ text: 'Hi' }) })).text).toContain('Hi');
  });

  const image = (rest, width = 1400, height = 1200) =>
    `<img src="data:image/png;base64,${pngStart(width, height).toString('base64')}" ${rest}>`;
  test.each([
    ['a scan', 'a gap', image('width=1000 height=900')],
    ['a scan with an empty alt', 'a gap', image('alt=""')],
    ['a scan named by its file', 'a gap', image('alt="scan 1.png" style="width:100%"')],
    ['a described figure', 'optional', image('alt="A gate"')],
    ['a figure with a caption', 'optional', `<div>${image('')}</div><p class=caption>A gate`],
    ['a logo', 'left out', image('width=120')],
    ['a logo that a rule scales down', 'left out', `<style>.logo{height:3em}</style>${image('class=logo')}`],
    ['a banner', 'left out', image('width="100%"', 2000, 300)],
    ['a stretched placeholder', 'left out', image('width=800 height=600', 1, 1)],
  ])('with text beside %s that it holds: the picture is %s', async (_, outcome, html) => {
    const page = `<p>Annex</p>${html}`;
    expect((await readAs('a.html', page)).gaps).toEqual(
      outcome === 'a gap' ? [{ reason: 'is a picture.' }] : undefined,
    );
    const { text } = await readAs('a.html', page, { transcriber: async () => ({ text: 'Due' }) });
    expect(/^Annex\n\n\[picture.*\[text in the picture: Due]/.test(text)).toBe(outcome !== 'left out');
  });

  test('with text beside a logo and a video has no gap', async () => {
    const { gaps } = await readAs(
      'a.html',
      `<img src=logo.png><iframe src=video></iframe>${'<p>Some text.'.repeat(30)}`,
    );
    expect(gaps).toBeUndefined();
  });

  test('may nest deeply, up to a limit', () => {
    expect(htmlText(`${'<font><b style="vertical-align:sub">'.repeat(495)}a`)).toContain('a');
    expect(htmlText(`${'<table><tr><td>'.repeat(245)}a`)).toBe('a');
    expect(() => htmlText('<div>'.repeat(2000))).toThrow('nests its HTML too deeply');
  });
});
