import { inFont } from '../office/symbols.js';
import { finderOf } from './geometry.js';
import type { Glyph } from './pen.js';
import type { Run } from './runs.js';

const NAMES = /^(?:[A-Z]{6}\+)?(OpenSymbol|Symbol|Wingdings|Webdings)[ -]?([23])?(?:MT|PS|Std)?(?:[-,]\w+)*$/i;

/**
 * LibreOffice draws all these fonts in OpenSymbol, and keeps their codes. Only a glyph's width tells which was meant.
 * Each entry is a code, and a width in hundredths of an em.
 */
const OPEN_SYMBOL = new Map(
  Object.entries({
    symbol: `44:61 46:76 47:63 4c:70 53:59 57:77 61:63 62:55 63:55 64:49 65:43 66:52 67:56 68:60 69:33 6a:60 6b:55 6c:55
      6d:58 6e:52 6f:55 70:55 71:52 72:55 73:60 74:44 75:58 76:71 77:69 78:49 79:69 7a:49 a2:33 a3:79 a5:75 ab:101 ac:81
      ad:41 ae:81 af:40 b0:26 b1:79 b2:47 b3:79 b4:79 b8:79 b9:79 ba:79 bb:79`,
    wingdings: '4a:84 4c:84 6c:100 6e:76 6f:90 71:90 78:61 a7:46 a8:89 d8:80 e0:100 fb:68 fc:83 fd:92 fe:93',
    'wingdings 2': '51:92 52:93 53:92 54:92 a3:89',
  }).flatMap(([font, entries]) => entries.split(/\s+/).map((entry) => [entry, font])),
);

/** Undefined for a font of ordinary letters. */
export function symbolFontOf(name = ''): string | undefined {
  const [, family, number] = NAMES.exec(name) ?? [];
  return family && (number ? `${family} ${number}` : family).toLowerCase();
}

/** Puts what a symbol font shows in place of its codes. PDF.js's text does not name its fonts, but its glyphs do. */
export function withSymbols(runs: Run[], glyphs: Glyph[]): Run[] {
  const symbols = glyphs.filter(({ symbolFont, text }) => symbolFont && text.trim());
  if (symbols.length === 0) return runs;
  const glyphsIn = finderOf(symbols, ({ y }) => y);
  return runs.map((run) => {
    const own = glyphsIn(run.y - 0.1, run.y + 0.1).filter(
      ({ left }) => left > run.left - 0.1 && left < run.right - 0.1,
    );
    if (!own.some(({ left, text }) => left < run.left + 0.1 && run.text.startsWith(text))) return run;
    const shown = new Map(own.map((glyph) => [glyph.text, shownBy(glyph)]));
    return { ...run, text: Array.from(run.text, (character) => shown.get(character) ?? character).join('') };
  });
}

function shownBy({ text, symbolFont, ems }: Glyph): string {
  const code = (text.charCodeAt(0) & 0xff).toString(16);
  // These fonts have no Latin letters. Any other character may be what the file rightly says that the glyph is.
  const isCode = /^[A-Za-z\uf020-\uf0ff]$/.test(text);
  if (symbolFont === 'symbol') return isCode ? inFont(text, symbolFont) : text;
  if (symbolFont !== 'opensymbol') return inFont(text, symbolFont);
  if (text === '\uf0b7') return '•';
  const font = [0, -1, 1].map((off) => OPEN_SYMBOL.get(`${code}:${Math.round(100 * ems) + off}`)).find(Boolean);
  return isCode ? inFont(text, font) : text;
}
