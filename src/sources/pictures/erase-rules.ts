/** In pixels. No stroke of a letter is so long and so thin. */
const [SHORTEST, REACH] = [100, 6];
const DARK = 200;

/** A grey image without its thin straight lines. tesseract skips the cells of a table that has a grid. */
export function withoutRules(pixels: Uint8Array, width: number, height: number): Uint8Array {
  const clean = Uint8Array.from(pixels);
  const isDark = (at: number): boolean => (pixels[at] ?? 255) < DARK;
  const erase = (lines: number, across: number, length: number, along: number): void => {
    for (let line = 0; line < lines; line++) {
      let [run, thin] = [0, 0];
      for (let step = 0, at = line * across; step <= length; step++, at += along) {
        if (step < length && isDark(at)) {
          run++;
          if (!isDark(at - REACH * across) && !isDark(at + REACH * across)) thin++;
          continue;
        }
        if (run >= SHORTEST && thin > 0.7 * run) for (let back = 1; back <= run; back++) clean[at - back * along] = 255;
        run = 0;
        thin = 0;
      }
    }
  };
  erase(height, width, width, 1);
  erase(width, 1, height, width);
  return clean;
}
