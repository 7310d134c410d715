import { dirname } from 'node:path';
import { formatOf, isAsWritten, writtenOutputs } from '../report/output-file.js';
import { stampOf } from '../system/read.js';
import { type FilePage, filePage, liesIn } from './file-page.js';
import type { LiveBoard } from './live-board.js';

export interface ReportPage {
  /** Where it was last written. */
  file?: string;
  content?: FilePage;
  /** It is not text, so it has no content to show. */
  isWorkbook?: true;
}

/** Reads pages of written reports. A file outside `outputs` is served only if it is unchanged since we wrote it. */
export function reportReader(board: LiveBoard): (project: string, page: number) => Promise<ReportPage> {
  const { workspace } = board;
  let checked: { version: string; isOurs: Promise<boolean> } | undefined;
  const isOurs = (file: string): Promise<boolean> => {
    const version = `${file} ${stampOf(file)}`;
    if (checked?.version !== version) checked = { version, isOurs: isAsWritten(workspace, file) };
    return checked.isOurs;
  };
  return async (name, page) => {
    const { project } = board.group(name);
    const file = project ? project.written_output : writtenOutputs(workspace).findLast((one) => !one.project)?.file;
    if (file && formatOf(file) === 'xlsx') return { file, isWorkbook: true };
    const isShown = file && (liesIn(workspace.outputs, file) || (await isOurs(file)));
    return { file, content: isShown ? filePage(dirname(file), file, page) : undefined };
  };
}
