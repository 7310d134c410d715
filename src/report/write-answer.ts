import { existsSync } from 'node:fs';
import { join, parse } from 'node:path';
import { countsOf } from '../results/table.js';
import { t } from '../system/language.js';
import { safeName } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import type { Answer } from './answer.js';
import { shortfallOf } from './findings.js';
import { asDelimited } from './formats/delimited.js';
import { asHtml } from './formats/html.js';
import { asJson, asJsonLines } from './formats/json.js';
import { asMarkdown, isTooLong } from './formats/markdown.js';
import { asWorkbook, countsGrid } from './formats/workbook.js';
import { listingGrid } from './listing.js';
import { formatOf, type NewOutput, type Obstacle, writeOutput, writtenOutputs } from './output-file.js';
import { type Grid, gridOf, type Sheet } from './sheets.js';
import { figure, WORDS } from './words.js';

const OBSTACLES: Record<Obstacle, () => string> = {
  foreign: () => t`is not as we wrote it`,
  fuller: () => t`holds results whose data is no longer on the board`,
  newer: () => t`is from a later run of this plan`,
};

export interface WrittenAnswer {
  output: string;
  /** The files that hold what the output's format cannot. */
  beside: string[];
  /** The one of them that is the Markdown report. */
  reportFile?: string;
}

/** Writes the output in the format that its extension names, and beside it whatever that format has no place for. */
export async function writeAnswer(
  workspace: Workspace,
  answer: Answer,
  { file, force, onNotice, ...origin }: Omit<NewOutput, 'content'> & { onNotice?(text: string): void },
): Promise<WrittenAnswer> {
  const { sheets } = answer;
  const format = formatOf(file);
  const beside: string[] = [];
  const sibling = (of: string, ending: string): string => join(parse(of).dir, `${parse(of).name}.${ending}`);

  async function write(content: NewOutput['content']): Promise<string> {
    const { file: output, obstacle } = await writeOutput(workspace, { ...origin, file, force, content });
    if (obstacle) onNotice?.(t`${file} ${OBSTACLES[obstacle]()}, so it is kept. To overwrite it, add --force.`);
    return output;
  }
  /** Nobody named this file, so `force` does not reach it. */
  async function writeBeside(path: string, content: NewOutput['content']): Promise<string> {
    const { file: written } = await writeOutput(workspace, { ...origin, file: path, content });
    beside.push(written);
    return written;
  }
  const delimited = (grid: Grid): Iterable<string> =>
    asDelimited(grid, format === 'tsv' ? '\t' : ',', (count) =>
      onNotice?.(
        t`Input cells of ${grid.name} that a spreadsheet could run as formulas: ${figure(count)}. Each has a ' before it. In .xlsx and .jsonl they are unchanged.`,
      ),
    );
  const writeGrid = (grid: Grid, of: string): Promise<string> =>
    writeBeside(sibling(of, `${safeName(grid.name)}.${format === 'tsv' ? 'tsv' : 'csv'}`), delimited(grid));

  if (format === 'json') return { output: await write(asJson(answer)), beside };
  if (format === 'html') return { output: await write(asHtml(answer, file)), beside };
  /** The file that holds each table whole. */
  const homes = new Map<Sheet, string>();
  if (format === 'md') {
    for (const sheet of sheets.filter(isTooLong)) homes.set(sheet, await writeGrid(gridOf(sheet), file));
    return { output: await write(asMarkdown(answer, file, homes)), beside };
  }

  const grids = sheets.length > 0 ? sheets.map(gridOf) : [listingGrid(answer)];
  const cut = new Set<Grid>();
  const counts = countsGrid(sheets.flatMap(countsOf), WORDS[answer.language]);
  const output = await write(
    format === 'jsonl'
      ? asJsonLines(answer)
      : format === 'xlsx'
        ? asWorkbook([...grids, ...counts], (grid) => cut.add(grid))
        : delimited(grids[0] as Grid),
  );
  for (const [index, grid] of grids.entries()) {
    const isHeld = format === 'csv' || format === 'tsv' ? index === 0 : !cut.has(grid);
    const home = isHeld ? output : await writeGrid(grid, output);
    if (cut.has(grid))
      onNotice?.(t`${grid.name} passes a limit of Excel, so it is cut in ${output}. It is whole in ${home}.`);
    if (sheets[index]) homes.set(sheets[index], home);
  }
  const report = sibling(output, 'report.md');
  // An earlier report must not go on naming gaps that have been filled.
  const isStale = (): boolean => existsSync(report) && writtenOutputs(workspace).some((one) => one.file === report);
  const isNeeded = sheets.length > 0 && (saysMoreThanTables(answer) || isStale());
  const reportFile = isNeeded ? await writeBeside(report, asMarkdown(answer, report, homes)) : undefined;
  return { output, beside, reportFile };
}

function saysMoreThanTables(answer: Answer): boolean {
  const { synthesis, merges, shares, sheets, skipped } = answer;
  return (
    !shortfallOf(answer).complete ||
    Boolean(answer.coding?.is_change) ||
    Boolean(synthesis || merges?.groups.length || skipped.length || answer.notices.length || answer.verification) ||
    shares.some(({ hasProse, mentions }) => hasProse || mentions) ||
    sheets.some(({ records }) =>
      records.some(({ evidence, conflicts, corrected }) => evidence || conflicts || corrected),
    )
  );
}
