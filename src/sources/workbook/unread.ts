// What a sheet may hold that cannot be read. Each sentence goes on from a place.

import { t } from '../../system/language.js';
import type { Sheet } from './sheet.js';

export const recalculate = (): string => t`Open the file in Excel or LibreOffice, recalculate it, and save it.`;
export const noSavedValue = (): string => t`has a formula with no saved value. ${recalculate()}`;
export const objectInCell = (): string =>
  t`has a picture or linked data in a cell, which is not read. Put its text in the cell.`;
export const unreadEmbedded = (): string => t`has an embedded file, which is not read. Save it as a file of its own.`;

export function hasEmbeddedFile({ relations }: Sheet): boolean {
  return [...relations.values()].some(({ kind }) => kind === 'oleObject' || kind === 'package');
}
