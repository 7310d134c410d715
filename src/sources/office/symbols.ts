import { checkbox } from '../markup.js';

// Symbol fonts draw other characters than their codes say: "mg" with its m in Symbol reads "μg".

const from = (first: number, characters: string): [number, string][] =>
  [...characters].map((character, index) => [first + index, character]);
const [EMPTY, TICKED] = [checkbox(false), checkbox(true)];

const FONTS = new Map<string, Map<number, string>>([
  [
    'symbol',
    new Map([
      ...from(0x20, ' !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼'),
      ...from(0xa0, '€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑'),
      ...from(0xf1, '⟩∫'),
    ]),
  ],
  [
    'wingdings',
    new Map([
      ...from(0x28, '☎✆✉✉'),
      ...from(0x43, '👍👎☜☞'),
      ...from(0x4a, '☺😐☹'),
      ...from(0x6c, '●○■'),
      ...from(0x75, '◆❖'),
      ...from(0x80, '⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿'),
      ...from(0x9e, '·•▪○'),
      ...from(0xa4, '◉◎○▪'),
      ...from(0xab, '★'),
      ...from(0xd8, '➢'),
      ...from(0xdf, '←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⇔⇕'),
      ...from(0xfb, '✗✓'),
      ...[0x6f, 0x70, 0x71, 0x72, 0xa8].map((code): [number, string] => [code, EMPTY]),
      ...[0x78, 0xfd, 0xfe].map((code): [number, string] => [code, TICKED]),
    ]),
  ],
  [
    'wingdings 2',
    new Map([
      ...from(0x4f, '✗✓'),
      ...[0x2a, 0xa3].map((code): [number, string] => [code, EMPTY]),
      ...[0x51, 0x52, 0x53, 0x54].map((code): [number, string] => [code, TICKED]),
    ]),
  ],
  ['wingdings 3', new Map(from(0x70, '▲▼△▽◀▶◁▷'))],
  ['webdings', new Map([...from(0x61, '✓'), ...from(0x72, '✗'), [0x63, EMPTY]])],
]);

/** What `text` shows in `font`. Programs write a symbol's code as it is, or moved to U+F000. */
export function inFont(text: string, font = '', { isPrivateOnly = false } = {}): string {
  const symbols = FONTS.get(font.replaceAll("'", '').toLowerCase());
  if (!symbols) return text;
  return text.replace(isPrivateOnly ? /[\uf020-\uf0ff]/g : /[!-~\xa1-\xff\uf020-\uf0ff]/g, (character) => {
    const code = character.charCodeAt(0) & 0xff;
    return code === 0x20 ? ' ' : (symbols.get(code) ?? '[symbol]');
  });
}

/** A list's bullet is `-`, unless it is a ticked box or a cross, which says something of its item. */
export function bulletOf(character: string, font?: string): string {
  const shown = inFont(character, font);
  return shown === TICKED || /^[☑☒✗✘]$/.test(shown) ? `- ${shown}` : '-';
}
