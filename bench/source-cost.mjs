// What all of our processes spend on one source, from start to report. Start-up is counted, and also shown alone.
import { INSTANT, ours, oursOnOneSecond } from './support/contenders.mjs';
import { limited, rounded } from './support/table.mjs';
import { runTickets } from './support/tickets.mjs';

export async function* measure({ sized, folder }) {
  const count = sized(2000);
  const instant = (count) => runTickets(folder, ours(), { count, latencyMs: INSTANT });
  // The model's speed decides how many results share a sync, and how long the processes wait.
  yield* costs('an instant model', await instant(count), count);
  yield* costs('a 1 s model', await oursOnOneSecond(folder, { count }), count);
  const { processorMs, bytesToDisk } = await instant(1);
  yield {
    work: 'A whole job of one source',
    figure: `${rounded(processorMs)} ms of processor time, ${rounded(bytesToDisk / 1000)} KB to disk`,
  };
}

function* costs(model, run, count) {
  const kilobytes = (bytes) => bytes / count / 1000;
  const work = `Each of ${rounded(count)} sources on ${model}`;
  yield limited(`${work}: processor time`, { ours: run.processorMs / count, unit: 'ms', under: 3 });
  // Each sync writes whole pages, so this is more than the files grow by.
  const toDisk = '… written to disk';
  yield run.bytesToDisk > 0
    ? limited(toDisk, { ours: kilobytes(run.bytesToDisk), unit: 'KB', under: 5 })
    : { work: toDisk, figure: 'skipped: Linux counts none here. Set TMPDIR to a folder on a disk.' };
  const passed = run.bytesToWriteCalls - run.bytesReceived - run.bytesPrinted;
  yield {
    work: '… passed to `write`, less the requests and what is printed',
    figure: `${rounded(kilobytes(passed))} KB`,
  };
}
