import { homedir } from 'node:os';
import { t } from '../../system/language.js';
import { findProgram } from '../../system/programs.js';

const MAC_APP = 'Applications/LibreOffice.app/Contents/MacOS/soffice';

/** The path of LibreOffice's program, if it is installed. */
export function findLibreOffice(): string | undefined {
  const apps = process.platform === 'darwin' ? [`/${MAC_APP}`, `${homedir()}/${MAC_APP}`] : [];
  return ['soffice', 'libreoffice', ...apps].map((name) => findProgram(name, '.')).find(Boolean);
}

/** Goes on from the name of a file that needs it. `extension` is that of the modern format, such as `.docx`. */
export function needsLibreOffice(extension: string): string {
  return t`needs LibreOffice to be read. Install LibreOffice, or save the file as ${extension}.`;
}
