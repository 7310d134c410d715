import { join } from 'node:path';
import { getDocumentProxy, getResolvedPDFJS } from 'unpdf';
import { messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { PACKAGE_ROOT } from '../../system/package-root.js';
import { translatedDetail } from '../library-errors.js';
import { parserPort } from './parser.js';
import type { Unpacking } from './unpacking.js';

export type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
export type Page = Awaited<ReturnType<Pdf['getPage']>>;

export async function openPdf(
  bytes: Uint8Array,
  unpacking: Unpacking,
  options: Parameters<typeof getDocumentProxy>[1],
): Promise<Pdf> {
  supplyTransfer();
  const { PDFWorker } = await getResolvedPDFJS();
  const worker = PDFWorker.create({ port: parserPort(unpacking) as never, verbosity: 0 });
  try {
    // PDF.js takes the buffer away from its caller, so it gets a copy.
    return await getDocumentProxy(new Uint8Array(bytes), {
      worker,
      // It prints its warnings on stdout, which may be carrying JSON.
      verbosity: 0,
      // Without these maps, Chinese or Japanese in a font that is not embedded is silently dropped.
      cMapUrl: join(PACKAGE_ROOT, 'dist/cmaps/'),
      cMapPacked: true,
      standardFontDataUrl: join(PACKAGE_ROOT, 'dist/standard_fonts/'),
      wasmUrl: join(PACKAGE_ROOT, 'dist/wasm/'),
      disableFontFace: true,
      ...options,
    });
  } catch (error) {
    unpacking.check();
    if (error instanceof Error && error.name === 'PasswordException')
      throw new Error(t`is encrypted. Save a copy with no password.`);
    throw new Error(t`cannot be read as a PDF (${translatedDetail(messageOf(error))}). Give an intact copy.`);
  }
}

/** Node 20 lacks this method. PDF.js then fails to load any font, and draws its text as nothing. */
function supplyTransfer(): void {
  if ('transferToFixedLength' in ArrayBuffer.prototype) return;
  Object.defineProperty(ArrayBuffer.prototype, 'transferToFixedLength', {
    configurable: true,
    writable: true,
    value(this: ArrayBuffer, length = this.byteLength): ArrayBuffer {
      const copy = new Uint8Array(length);
      copy.set(new Uint8Array(this, 0, Math.min(length, this.byteLength)));
      return copy.buffer;
    },
  });
}
