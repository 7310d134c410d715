import { t } from '../../system/language.js';
import { runProgram } from '../../system/programs.js';
import type { Image, Transcript } from '../reader.js';
import { withoutRules } from './erase-rules.js';
import { loadSharp } from './images.js';
import { type Reading, readingOf, textOfReading } from './ocr-words.js';

const TIME_LIMIT_MS = 180_000;
/** Each language adds to the time of every page, and Debian's `tesseract-ocr-all` has over a hundred. */
const MAX_LANGUAGES = 4;
/** Its analysis of the layout can drop a table's whole column, so it is used only for columns of prose, and pictures. */
const [AS_BLOCK, BY_LAYOUT] = ['6', '3'];
const turnOnVision = (): string => t`set model.vision: true for a model that takes images`;

let installed: string[] | undefined;

export async function tesseractText(image: Image, signal?: AbortSignal): Promise<Transcript> {
  try {
    const languages = (await languagesOf(signal)).join('+');
    const best = await bestReading(image, languages, signal);
    if (!isGarbage(best)) return { text: best.sure > 2 ? textOfReading(best) : '' };
    return {
      problem: t`has text that tesseract cannot read as ${languages}. Install its language's data and name it in OPENCLAW_OCR_LANGUAGES, or ${turnOnVision()}.`,
    };
  } catch (error) {
    if (!(error instanceof OcrError)) throw error;
    return { problem: error.message };
  }
}

class OcrError extends Error {}

function isGarbage({ sure, unsure }: Reading): boolean {
  return unsure >= 8 && unsure > 0.3 * (sure + unsure);
}

async function bestReading({ bytes }: Image, languages: string, signal?: AbortSignal): Promise<Reading> {
  const sharp = await loadSharp();
  const { width, height } = await sharp(bytes).metadata();
  // The letters of a screenshot are too small for it.
  const scale = width * height < 2_200_000 ? 2 : 1;
  const grey = await sharp(bytes)
    .resize(width * scale)
    .greyscale()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const raw = { width: grey.info.width, height: grey.info.height, channels: 1 } as const;
  const pixels = withoutRules(grey.data, raw.width, raw.height);
  const read = async (turn: number, mode: string): Promise<Reading> => {
    const input = await sharp(pixels, { raw })
      .rotate(turn)
      .toColourspace('b-w')
      .png({ compressionLevel: 1 })
      .toBuffer();
    const options = ['-l', languages, '--psm', mode, '--dpi', '250', '-c', 'tessedit_create_tsv=1'];
    return readingOf(await run(['stdin', 'stdout', ...options], signal, input));
  };
  const refined = async (turn: number, block: Reading): Promise<Reading> => {
    if (block.doubt < 0.15 && !block.hasColumns) return block;
    const laidOut = await read(turn, BY_LAYOUT);
    // In a photograph, the first way finds many letters that are not there.
    return laidOut.sure >= 0.9 * block.sure || (block.doubt > 0.5 && block.sure < 40) ? laidOut : block;
  };
  const first = await read(0, AS_BLOCK);
  const upright = await refined(0, first);
  const isRead = !isGarbage(upright) && !upright.isSideways && (upright.sure > 100 || first.doubt < 0.3);
  if (isRead) return upright;
  for (const turn of upright.isSideways ? [270, 90] : [270, 90, 180]) {
    const block = await read(turn, AS_BLOCK);
    const toBeat = Math.max(8, upright.isSideways ? upright.sure / 2 : upright.sure);
    if (block.doubt < 0.3 && block.sure > toBeat) return refined(turn, block);
  }
  return upright;
}

async function languagesOf(signal?: AbortSignal): Promise<string[]> {
  installed ??= (await run(['--list-langs'], signal))
    .split(/\r?\n/)
    .filter((name) => /^[\w/-]+$/.test(name) && !['osd', 'equ', 'snum'].includes(name));
  const known = installed;
  const named = process.env.OPENCLAW_OCR_LANGUAGES?.split(/[\s,+]+/).filter(Boolean) ?? [];
  // tesseract goes on without a language that it lacks.
  const missing = named.filter((name) => !known.includes(name));
  if (missing.length > 0 || known.length === 0) {
    installed = undefined;
    const what = missing.length > 0 ? t`${missing.join(', ')}, which OPENCLAW_OCR_LANGUAGES names` : t`any language`;
    throw new OcrError(
      t`is a scan or a picture, and tesseract has no data for ${what}. Install it, or ${turnOnVision()}.`,
    );
  }
  if (named.length > 0) return named;
  const all = known.toSorted((a, b) => Number(b === 'eng') - Number(a === 'eng'));
  return all.length <= MAX_LANGUAGES ? all : all.slice(0, 1);
}

async function run(args: string[], signal?: AbortSignal, stdin?: Uint8Array): Promise<string> {
  // Its threads wait by spinning, which makes several pages at once many times slower.
  const env = { ...process.env, OMP_THREAD_LIMIT: '1' };
  const argv = ['tesseract', ...args];
  const { stdout, problem } = await runProgram({ argv, cwd: '.', env, stdin, signal, timeoutMs: TIME_LIMIT_MS });
  if (problem)
    throw new OcrError(t`is a scan or a picture, and tesseract ${problem}. Try again, or ${turnOnVision()}.`);
  return stdout;
}
